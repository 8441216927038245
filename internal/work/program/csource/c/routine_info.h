// What fi_getinfo answers, and what an address vector remembers.

static void info_caps(void)
{
	const uint64_t primary = FI_MSG | FI_TAGGED | FI_RMA | FI_ATOMIC | FI_DIRECTED_RECV, asked[] = {
		FI_MSG, FI_TAGGED, FI_RMA, FI_ATOMIC, FI_MSG | FI_SEND, FI_MSG | FI_RECV, FI_RMA | FI_WRITE, FI_RMA | FI_REMOTE_READ,
		FI_MSG | FI_MULTI_RECV, FI_MSG | FI_SOURCE, FI_TAGGED | FI_DIRECTED_RECV, FI_RMA | FI_RMA_EVENT, FI_MSG | FI_FENCE,
	};
	int answers = 0;
	for (size_t i = 0; i < sizeof asked / sizeof *asked; i++) {
		struct node n = {.info = answer(hints_for(FI_EP_RDM, asked[i]))};
		if (!n.info)
			continue;
		answers++;
		uint64_t lost = asked[i] & ~n.info->caps, extra = n.info->caps & primary & ~asked[i];
		uint64_t beyond = (n.info->tx_attr->caps | n.info->rx_attr->caps) & primary & ~n.info->caps;
		if (IS("caps-granted"))
			DEMAND(!lost, "every capability that the hints name", "no %s", fi_tostr(&lost, FI_TYPE_CAPS));
		if (IS("caps-primary"))
			DEMAND(!extra, "no primary capability that the hints do not name", "%s", fi_tostr(&extra, FI_TYPE_CAPS));
		if (IS("caps-contexts"))
			DEMAND(!beyond, "the primary caps of tx_attr and rx_attr to lie within those of fi_info", "%s", fi_tostr(&beyond, FI_TYPE_CAPS));
		if (IS("caps-open"))
			node_open(&n), node_close(&n);
		fi_freeinfo(n.info);
	}
	if (!answers)
		conclude(LACKING, "an answer", "%s answers none of these hints", job.provider);
}

static void info_modes(struct fi_info *usual)
{
	int answers = 0;
	const int mr_modes[] = {0, FI_MR_LOCAL, FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY, FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY};
	for (int i = 0; i < 8; i++) {
		struct fi_info *hints = hints_for(FI_EP_RDM, usual->caps & (FI_TAGGED | FI_RMA));
		uint64_t mode = hints->mode = i % 2 ? FI_CONTEXT : 0;
		int mr_mode = hints->domain_attr->mr_mode = mr_modes[i / 2];
		struct fi_info *info = answer(hints);
		DEMAND(!info || !(info->mode & ~mode), "no mode that the hints do not offer", "%s", fi_tostr(&info->mode, FI_TYPE_MODE));
		DEMAND(!info || !(info->domain_attr->mr_mode & ~mr_mode), "no mr_mode that the hints do not offer", "%s",
		       fi_tostr(&info->domain_attr->mr_mode, FI_TYPE_MR_MODE));
		answers += info != NULL;
		fi_freeinfo(info);
	}
	if (!answers)
		conclude(LACKING, "an answer", "%s needs modes that none of these hints offer", job.provider);
}

// HONOURS sets one field of the hints. If there is an answer, the test must hold of the field there, which it calls got.
#define HONOURS(field, value, test) do { \
	struct fi_info *hints = hints_for(FI_EP_RDM, usual->caps & (FI_MSG | FI_TAGGED | FI_RMA)); \
	unsigned long long asked = hints->field = value; \
	struct fi_info *info = answer(hints); \
	unsigned long long got = info ? (unsigned long long)info->field : asked; \
	DEMAND(test, "no answer, or one that honours " #field, "%llu for %llu", got, asked); \
	fi_freeinfo(info); \
} while (0)

static void info_attributes(struct fi_info *usual)
{
	HONOURS(domain_attr->threading, FI_THREAD_SAFE, got == asked);
	HONOURS(domain_attr->threading, FI_THREAD_COMPLETION, got != FI_THREAD_DOMAIN);
	HONOURS(domain_attr->data_progress, FI_PROGRESS_AUTO, got == asked);
	HONOURS(domain_attr->resource_mgmt, FI_RM_ENABLED, got == asked);
	HONOURS(domain_attr->av_type, FI_AV_TABLE, got == asked);
	HONOURS(tx_attr->op_flags, FI_DELIVERY_COMPLETE, got & asked);
	HONOURS(rx_attr->op_flags, FI_COMPLETION, got & asked);
	for (uint64_t order = FI_ORDER_RAR; order <= FI_ORDER_SAS; order *= 2)
		HONOURS(tx_attr->msg_order, order, got & asked);
}

// LIMIT asks for a limit that the provider has stated, and for one more.
#define LIMIT(field) for (size_t more = 0; more < 2 && usual->field < 1u << 31; more++) HONOURS(field, usual->field + more, got >= asked && (info || more))

static void info_limits(struct fi_info *usual)
{
	LIMIT(tx_attr->inject_size);
	LIMIT(tx_attr->iov_limit);
	LIMIT(tx_attr->rma_iov_limit);
	LIMIT(tx_attr->size);
	LIMIT(rx_attr->iov_limit);
	LIMIT(rx_attr->size);
	LIMIT(ep_attr->max_msg_size);
	LIMIT(domain_attr->cq_data_size);
}

static void info_print(struct fi_info *usual)
{
	static char text[16384], copy[16384];
	struct fi_info *twin = fi_dupinfo(usual);
	fi_tostr_r(text, sizeof text, usual, FI_TYPE_INFO), fi_tostr_r(copy, sizeof copy, twin, FI_TYPE_INFO);
	DEMAND(strstr(text, usual->fabric_attr->prov_name) && !strcmp(text, copy), "fi_tostr to print the provider, and the same of a duplicate", "other text");
	for (size_t room = 1; room < strlen(text); room = 2 * room + 1) {
		memset(copy, 'x', sizeof copy);
		fi_tostr_r(copy, room, usual, FI_TYPE_INFO);
		DEMAND(memchr(copy, 0, room) && copy[room] == 'x', "fi_tostr_r to end its text within the buffer", "that it did not, in %zu bytes", room);
	}
	fi_freeinfo(twin);
}

static void routine_getinfo(void)
{
	struct fi_info *usual = answer(hints_for(FI_EP_RDM, FI_MSG | FI_TAGGED | FI_RMA));
	usual = usual ? usual : info_for(FI_EP_RDM, FI_TAGGED, FI_THREAD_UNSPEC);
	if (IS("modes"))
		info_modes(usual);
	if (IS("attributes"))
		info_attributes(usual);
	if (IS("limits"))
		info_limits(usual);
	if (IS("print"))
		info_print(usual);
	if (IS("own-answer"))
		DEMAND(answer(fi_dupinfo(usual)), "an answer to hints that are an earlier answer", "-FI_ENODATA");
	if (IS("caps-granted") || IS("caps-primary") || IS("caps-contexts") || IS("caps-open"))
		info_caps();
}

static void av_holds(struct node *n, fi_addr_t addr, const char *name, size_t size)
{
	char found[2048] = {0};
	size_t length = sizeof found;
	MUST(fi_av_lookup(n->av, addr, found, &length));
	DEMAND(length == size && !memcmp(found, name, size), "fi_av_lookup to give an address as it did before", "another, for fi_addr_t %llu", (unsigned long long)addr);
}

// av_churn inserts and removes peers in a scrambled order, and holds the vector to a model.
static void av_churn(struct node *n, struct node *peers, int count)
{
	struct { bool in; fi_addr_t addr; char name[2048]; size_t size; } model[8] = {{0}};
	struct request r[2];
	for (unsigned step = 0, x = 1; step < 64; step++, x = x * 1103515245 + 12345) {
		int i = (x >> 16) % count;
		model[i].in = !model[i].in;
		if (model[i].in)
			model[i].addr = node_insert(n, &peers[i]), model[i].size = sizeof model[i].name;
		if (model[i].in)
			MUST(fi_av_lookup(n->av, model[i].addr, model[i].name, &model[i].size));
		else
			MUST(fi_av_remove(n->av, &model[i].addr, 1, 0));
		for (int j = 0; j < count; j++) {
			if (model[j].in)
				av_holds(n, model[j].addr, model[j].name, model[j].size);
			DEMAND(j == i || !model[i].in || !model[j].in || model[i].addr != model[j].addr, "another fi_addr_t for each peer", "one for two");
		}
	}
	for (int i = 0; i < count; i++)
		n->peer = model[i].in ? model[i].addr : node_insert(n, &peers[i]), node_send(n, &peers[i], 0, 8, 1, r);
}

// av_service inserts a peer by the text of its host and port.
static void av_service(struct node *n, struct node *peer)
{
	struct request r[2];
	char host[64], service[16];
	if (n->info->addr_format != FI_SOCKADDR_IN || getnameinfo((void *)peer->name, peer->namelen, host, sizeof host, service, sizeof service, NI_NUMERICHOST | NI_NUMERICSERV))
		conclude(LACKING, "an IPv4 address", "%s has no IPv4 addresses here", job.provider);
	DEMAND(MAY(fi_av_insertsvc(n->av, host, service, &n->peer, 0, NULL)) == 1, "fi_av_insertsvc to insert one address", "none");
	peer->peer = node_insert(peer, n);
	node_send(n, peer, 0, 8, 1, r), node_send(peer, n, 0, 8, 1, r);
}

static void routine_av(void)
{
	struct node n = {.info = info_for(FI_EP_RDM, FI_TAGGED, FI_THREAD_DOMAIN)}, peers[4];
	char out[2048];
	size_t size = IS("lookup-short") || IS("straddr") ? 3 : sizeof out;
	int count = IS("churn") ? 4 : 1;
	node_open(&n);
	for (int i = 0; i < count; i++)
		peers[i] = (struct node){.info = n.info}, node_open(&peers[i]);
	memset(out, 'x', sizeof out);
	if (IS("churn"))
		av_churn(&n, peers, count);
	if (IS("insert-service"))
		av_service(&n, peers);
	if (!IS("churn") && !IS("insert-service"))
		n.peer = node_insert(&n, peers);
	if (IS("lookup") || IS("lookup-short"))
		MUST(fi_av_lookup(n.av, n.peer, out, &size));
	if (IS("straddr"))
		fi_av_straddr(n.av, peers->name, out, &size);
	if (IS("lookup"))
		DEMAND(size <= sizeof out && (!memcmp(out, peers->name, size < peers->namelen ? size : peers->namelen) ||
		       (n.info->addr_format == FI_ADDR_STR && *out && strstr(peers->name, out))), // stored without its prefix
		       "the address that was inserted", "another, of %zu bytes", size);
	if (IS("lookup-short") || IS("straddr"))
		DEMAND(size > 3 && out[3] == 'x', "the size needed, and nothing written past a buffer of 3 bytes", "a size of %zu, and byte 3 %s", size, out[3] == 'x' ? "untouched" : "written");
	if (IS("lookup-absent"))
		DEMAND(fi_av_lookup(n.av, n.peer + 1, out, &size), "an error from fi_av_lookup of an fi_addr_t that was never given out", "success");
	if (IS("insert-twice")) {
		struct request r[2];
		n.peer = node_insert(&n, peers), node_send(&n, peers, 0, 8, 1, r);
	}
	for (int i = 0; i < count; i++)
		node_close(&peers[i]);
	node_close(&n);
}
