// Addresses that come several to a call, and names that are already taken.

static struct fi_info *threaded_info(void)
{
	return info_for(FI_EP_RDM, FI_TAGGED, IS("safe") ? FI_THREAD_SAFE : IS("completion") ? FI_THREAD_COMPLETION : FI_THREAD_DOMAIN);
}

// open_users opens an endpoint and, under FI_THREAD_COMPLETION, a second on its vector, of which each may keep a copy. It returns their number.
static int open_users(struct node users[2])
{
	node_open(users);
	if (!IS("completion"))
		return 1;
	users[1] = (struct node){.info = users->info, .fabric = users->fabric, .domain = users->domain, .av = users->av};
	node_open(users + 1);
	return 2;
}

static void close_users(struct node *users, int count)
{
	if (count == 2)
		node_close_endpoint(users + 1), SHUT(users[1].cq);
	node_close(users);
}

static void users_reach(struct node *users, int count, struct node *peer, fi_addr_t addr)
{
	static struct request r[2]; // they outlive a failure
	for (int i = 0; i < count; i++)
		users[i].peer = addr, node_send(users + i, peer, 0, 8, 1, r);
}

// insert_all inserts peers in one call. Strings go one to a call, since providers do not take the array of pointers that fi_av(3) describes.
static void insert_all(struct node *n, struct node *peers, int count, fi_addr_t *addrs, uint64_t flags, int *statuses)
{
	static char names[8 * sizeof n->name];
	int step = n->info->addr_format == FI_ADDR_STR ? 1 : count;
	for (int i = 0; i < count; i++) // an array needs one size, which fi_getname must have told
		step = peers[i].namelen == peers->namelen && peers->namelen < sizeof peers->name ? step : 1;
	for (int i = 0; i < count; i += step) {
		for (int j = 0; j < step; j++)
			memcpy(names + j * peers[i].namelen, peers[i + j].name, peers[i].namelen);
		int rc = fi_av_insert(n->av, names, step, addrs ? addrs + i : NULL, flags, statuses ? statuses + i : NULL);
		if (statuses && rc < 0) // the pages of some providers disclaim the flag
			conclude(LACKING, "FI_SYNC_ERR", "fi_av_insert refuses FI_SYNC_ERR");
		DEMAND(succeed(rc, false, "fi_av_insert") == step, "fi_av_insert to insert every address", "%d of %d", rc, step);
	}
}

// routine_several inserts and removes several addresses in each call. Every fi_addr_t must lead to its own peer.
static void routine_several(void)
{
	enum { PEERS = 6, FIRST = 2, UNSET = 0x55 };
	struct node users[2] = {{.info = threaded_info()}}, peers[PEERS];
	fi_addr_t addrs[PEERS + 1] = {[PEERS] = UNSET};
	int statuses[PEERS], count = open_users(users);
	bool table = users->info->domain_attr->av_type != FI_AV_MAP;
	if (IS("no-output") && !table)
		conclude(LACKING, "FI_AV_TABLE", "%s prefers FI_AV_MAP", job.provider);
	for (int i = 0; i < PEERS; i++)
		peers[i] = (struct node){.info = users->info}, node_open(peers + i), statuses[i] = UNSET, addrs[i] = IS("no-output") ? i : UNSET;
	insert_all(users, peers, FIRST, IS("no-output") ? NULL : addrs, FI_MORE, NULL);
	insert_all(users, peers + FIRST, PEERS - FIRST, IS("no-output") ? NULL : addrs + FIRST, IS("statuses") ? FI_SYNC_ERR : 0, IS("statuses") ? statuses + FIRST : NULL);
	DEMAND(addrs[PEERS] == UNSET, "nothing written past the array of fi_addr_t", "%#llx", (unsigned long long)addrs[PEERS]);
	for (int i = 0; i < PEERS; i++) {
		DEMAND(!table || addrs[i] == (fi_addr_t)i, "a table's indices in the order of insertion", "%llu for address %d", (unsigned long long)addrs[i], i);
		if (IS("statuses"))
			DEMAND(i < FIRST || !statuses[i], "a status of 0 for each address inserted with FI_SYNC_ERR", "%s", statuses[i] == UNSET ? "none written" : "an error");
		users_reach(users, count, peers + i, addrs[i]);
	}
	if (IS("safe") || IS("completion") || IS("domain")) {
		MUST(fi_av_remove(users->av, (fi_addr_t[]){addrs[4], addrs[0], addrs[3], addrs[1]}, 4, 0));
		users_reach(users, count, peers + 2, addrs[2]), users_reach(users, count, peers + 5, addrs[5]);
		MUST(fi_av_remove(users->av, (fi_addr_t[]){addrs[2], addrs[5]}, 2, 0));
	}
	close_users(users, count);
	for (int i = 0; i < PEERS; i++)
		node_close(peers + i);
}

// insert_by_text inserts a peer by its host and port, as the last of a range if there are several ports. Nothing is sent to the rest.
static void insert_by_text(int ports)
{
	struct node users[2] = {{.info = threaded_info()}}, peer = users[0];
	fi_addr_t addrs[8];
	char host[64], service[16];
	int count = open_users(users);
	node_open(&peer);
	if (peer.info->addr_format != FI_SOCKADDR_IN || getnameinfo((void *)peer.name, peer.namelen, host, sizeof host, service, sizeof service, NI_NUMERICHOST | NI_NUMERICSERV))
		conclude(LACKING, "an IPv4 address", "%s has no IPv4 addresses here", job.provider);
	snprintf(service, sizeof service, "%d", atoi(service) - (ports - 1));
	for (int i = 0; i < ports; i++)
		addrs[i] = FI_ADDR_NOTAVAIL;
	int inserted = ports == 1 ? MAY(fi_av_insertsvc(users->av, host, service, addrs, 0, NULL)) : MAY(fi_av_insertsym(users->av, host, 1, service, ports, addrs, 0, NULL));
	DEMAND(inserted == ports, "every address to be inserted", "%d of %d", inserted, ports);
	for (int i = 0; i < ports; i++)
		DEMAND(addrs[i] != FI_ADDR_NOTAVAIL, "an fi_addr_t for each address inserted", "none for address %d of %d", i, ports);
	users_reach(users, count, &peer, addrs[ports - 1]);
	close_users(users, count), node_close(&peer);
}

static void routine_service(void)
{
	insert_by_text(1);
}

static void routine_range(void)
{
	insert_by_text(6);
}

// takes_name is false for any refusal but that of the call itself, which leaves nothing to check.
static bool takes_name(struct fid *endpoint, char *name, size_t size)
{
	int rc = fi_setname(endpoint, name, size);
	if (rc == -FI_ENOSYS || rc == -FI_EOPNOTSUPP)
		succeed(rc, true, "fi_setname");
	return !rc;
}

// open_as opens an endpoint, with fi_setname if there is a name. It is false if a call refuses the address.
static bool open_as(struct node *n, char *name, size_t size)
{
	node_queues(n);
	if (fi_endpoint(n->domain, n->info, &n->ep, NULL))
		return n->ep = NULL, false;
	bool named = !name || takes_name(&n->ep->fid, name, size);
	// Closing an endpoint that was never bound has a case of its own.
	MUST(fi_ep_bind(n->ep, &n->av->fid, 0)), MUST(fi_ep_bind(n->ep, &n->cq->fid, FI_SEND | FI_RECV));
	return named && !fi_enable(n->ep);
}

// take_next_name opens an endpoint under the name that the next would get, where a default name ends in a serial number.
static void take_next_name(struct node *squatter, struct node *last)
{
	char name[sizeof last->name + 32];
	int stem = last->info->addr_format == FI_ADDR_STR ? strlen(last->name) : 0, end = stem;
	while (stem && last->name[stem - 1] >= '0' && last->name[stem - 1] <= '9')
		stem--;
	if (stem == end)
		conclude(LACKING, "a serial number", "the default names of %s cannot be foreseen", job.provider);
	snprintf(name, sizeof name, "%.*s%lu", stem, last->name, strtoul(last->name + stem, NULL, 10) + 2); // the squatter uses up one
	if (!open_as(squatter, name, strlen(name) + 1))
		conclude(LACKING, "fi_setname", "%s takes no name for an endpoint", job.provider);
}

// listen_twice gives a second passive endpoint the address of one that listens, which must go on taking requests.
static void listen_twice(void)
{
	struct node nodes[9] = {{.info = info_for(FI_EP_MSG, FI_MSG, FI_THREAD_DOMAIN)}};
	struct fid_pep *pep = node_listen(nodes), *second;
	struct fid_eq *eq;
	size_t size = sizeof nodes->name;
	MUST(fi_getname(&pep->fid, nodes->name, &size));
	MUST(fi_eq_open(nodes->fabric, &(struct fi_eq_attr){.size = 64}, &eq, NULL));
	MUST(fi_passive_ep(nodes->fabric, nodes->info, &second, NULL)), MUST(fi_pep_bind(second, &eq->fid, 0));
	if (takes_name(&second->fid, nodes->name, size))
		fi_listen(second);
	SHUT(second), SHUT(eq);
	connect_pairs(nodes, 1);
	nodes[5].fabric = NULL;
	node_close(nodes + 5), node_close(nodes + 1);
	SHUT(pep);
	node_close(nodes);
}

// name_twice gives a second endpoint the address of one that is open. Any call may refuse that, and the first must not suffer.
static void name_twice(void)
{
	struct node holder = {.info = info_for(FI_EP_RDM, FI_TAGGED, FI_THREAD_DOMAIN)}, second = {.info = fi_dupinfo(holder.info)}, client = holder, squatter = holder;
	static struct request r[2]; // they outlive a failure
	node_open(&client), node_open(&holder);
	if (IS("default"))
		take_next_name(&squatter, &holder);
	if (IS("source")) {
		node_domain(&second); // first, since rxm over verbs refuses the address as early as this
		free(second.info->src_addr);
		second.info->src_addr = memcpy(malloc(holder.namelen), holder.name, holder.namelen), second.info->src_addrlen = holder.namelen;
	}
	open_as(&second, IS("setname") ? holder.name : NULL, holder.namelen);
	node_close(&second), node_close(&squatter);
	client.peer = node_insert(&client, &holder), holder.peer = node_insert(&holder, &client);
	node_send(&client, &holder, 0, 8, 1, r), node_send(&holder, &client, 0, 8, 1, r);
	node_close(&client), node_close(&holder);
}

static void routine_taken(void)
{
	if (IS("listener"))
		listen_twice();
	if (IS("setname") || IS("source") || IS("default"))
		name_twice();
}
