// Shared and scalable contexts, and the identifiers that a user gives to addresses.

// counted_info asks for so many contexts in an endpoint, or for FI_SHARED_CONTEXT.
static struct fi_info *counted_info(enum fi_ep_type type, uint64_t caps, size_t tx, size_t rx)
{
	struct fi_info *hints = hints_for(type, caps);
	hints->ep_attr->tx_ctx_cnt = tx, hints->ep_attr->rx_ctx_cnt = rx;
	struct fi_info *info = answer(hints);
	if (!info || caps & ~info->caps || (tx && info->ep_attr->tx_ctx_cnt != tx) || (rx && info->ep_attr->rx_ctx_cnt != rx))
		conclude(LACKING, "an endpoint", "%s offers no %s with such contexts", job.provider, fi_tostr(&type, FI_TYPE_EP_TYPE));
	return info;
}

// join_listener connects a client to an endpoint that is bound to the context.
static void join_listener(struct node *nodes, int i, struct fid *context)
{
	struct node *listener = nodes, *client = nodes + 1 + i, *server = nodes + 5 + i;
	*client = (struct node){.info = aimed_at(listener, info_for(FI_EP_MSG, FI_MSG, FI_THREAD_DOMAIN))};
	node_open(client);
	MUST(fi_connect(client->ep, listener->name, NULL, 0));
	PUMP(listener->requested > i, "an FI_CONNREQ");
	*server = (struct node){.info = listener->requests[i], .fabric = listener->fabric, .domain = listener->domain};
	server->info->ep_attr->tx_ctx_cnt = listener->info->ep_attr->tx_ctx_cnt;
	server->info->ep_attr->rx_ctx_cnt = listener->info->ep_attr->rx_ctx_cnt;
	node_bind(server), MUST(fi_ep_bind(server->ep, context, 0)), node_enable(server);
	MUST(fi_accept(server->ep, NULL, 0));
	PUMP(client->connected && server->connected, "FI_CONNECTED at both ends");
}

// join_vector introduces a client to an endpoint that is bound to the context.
static void join_vector(struct node *nodes, int i, struct fid *context)
{
	struct node *client = nodes + 1 + i, *server = nodes + 5 + i;
	*client = (struct node){.info = info_for(FI_EP_RDM, FI_MSG, FI_THREAD_DOMAIN)};
	*server = (struct node){.info = nodes->info, .fabric = nodes->fabric, .domain = nodes->domain, .av = nodes[5].av};
	node_open(client);
	node_bind(server), MUST(fi_ep_bind(server->ep, context, 0)), node_enable(server);
	client->peer = node_insert(client, server), server->peer = node_insert(server, client);
}

// routine_shared has two endpoints share a context. node_send reads only the queue of the one that it uses.
static void routine_shared(void)
{
	bool connected = IS("receive-connected") || IS("transmit-connected"), receives = IS("receive") || IS("receive-connected");
	struct node nodes[9] = {{0}}, *clients = nodes + 1, *servers = nodes + 5;
	struct fid_pep *pep = NULL;
	struct fid_stx *stx = NULL;
	struct fid_ep *srx = NULL;
	struct request r[2];
	nodes->info = counted_info(connected ? FI_EP_MSG : FI_EP_RDM, FI_MSG, receives ? 0 : FI_SHARED_CONTEXT, receives ? FI_SHARED_CONTEXT : 0);
	node_domain(nodes);
	if (receives)
		MAY(fi_srx_context(nodes->domain, nodes->info->rx_attr, &srx, NULL));
	else
		MAY(fi_stx_context(nodes->domain, nodes->info->tx_attr, &stx, NULL));
	if (connected)
		pep = node_listen(nodes);
	for (int i = 0; i < 2; i++)
		(connected ? join_listener : join_vector)(nodes, i, srx ? &srx->fid : &stx->fid);
	for (int i = 0; i < 8; i++) {
		struct node target = servers[i % 2];
		target.ep = srx ? srx : target.ep;
		node_send(&clients[i % 2], &target, 0, i & 2 ? NODE_BYTES : 8, 0, r);
		node_send(&servers[i % 2], &clients[i % 2], 0, i & 4 ? NODE_BYTES : 8, 0, r);
	}
	for (int i = 0; i < 2; i++)
		node_close(&clients[i]), node_close_endpoint(&servers[i]);
	SHUT(srx), SHUT(stx), SHUT(pep), SHUT(servers->av);
	for (int i = 0; i < 2; i++)
		SHUT(servers[i].cq), SHUT(servers[i].eq);
	node_close(nodes);
}

// routine_scalable sends from each context of one scalable endpoint to each of another, by its index.
static void routine_scalable(void)
{
	enum { CONTEXTS = 2, BITS = 2 };
	struct fi_info *info = counted_info(FI_EP_RDM, FI_MSG | FI_NAMED_RX_CTX, CONTEXTS, CONTEXTS);
	struct node ends[2] = {{.info = info}, {.info = info}}, contexts[2][CONTEXTS];
	struct request r[2];
	for (struct node *n = ends; n < ends + 2; n++) {
		node_domain(n);
		MUST(fi_av_open(n->domain, &(struct fi_av_attr){.type = info->domain_attr->av_type, .rx_ctx_bits = BITS, .count = 16}, &n->av, NULL));
		MAY(fi_scalable_ep(n->domain, info, &n->ep, NULL));
		MUST(fi_scalable_ep_bind(n->ep, &n->av->fid, 0));
		for (int i = 0; i < CONTEXTS; i++) {
			struct node *c = &contexts[n - ends][i];
			*c = *n, node_queues(c);
			MUST(n == ends ? fi_tx_context(n->ep, i, NULL, &c->ep, NULL) : fi_rx_context(n->ep, i, NULL, &c->ep, NULL));
			MUST(fi_ep_bind(c->ep, &c->cq->fid, n == ends ? FI_SEND : FI_RECV)), MUST(fi_enable(c->ep));
		}
		node_enable(n);
		for (int i = 0; i < CONTEXTS; i++)
			contexts[n - ends][i].memory = n->memory, contexts[n - ends][i].desc = n->desc;
	}
	fi_addr_t peer = node_insert(ends, ends + 1);
	node_insert(ends + 1, ends);
	if (IS("busy")) {
		int rc = fi_close(&ends->ep->fid);
		DEMAND(rc == -FI_EBUSY, "-FI_EBUSY from fi_close of a scalable endpoint that has contexts", "%s", result_of(rc));
	}
	for (int i = 0; i < 2 * CONTEXTS * CONTEXTS; i++) {
		struct node *from = &contexts[0][i % CONTEXTS];
		int index = i / CONTEXTS % CONTEXTS;
		from->peer = fi_rx_addr(peer, index, BITS);
		node_send(from, &contexts[1][index], 0, i < CONTEXTS * CONTEXTS ? 8 : NODE_BYTES, 0, r);
	}
	for (int end = 0; end < 2; end++) {
		for (int i = 0; i < CONTEXTS; i++)
			SHUT(contexts[end][i].ep);
		node_close_endpoint(&ends[end]);
		for (int i = 0; i < CONTEXTS; i++)
			SHUT(contexts[end][i].cq);
		node_close(&ends[end]);
	}
}

// source_of moves a message, and gives the source that its completion names. An early one arrives before its receive.
static fi_addr_t source_of(struct node *from, struct node *to, bool early)
{
	struct fi_cq_msg_entry entry;
	struct request r[2] = {0};
	fi_addr_t source = 0;
	ssize_t rc;
	if (!early)
		MUST(fi_trecv(to->ep, to->memory, 8, to->desc, FI_ADDR_UNSPEC, 1, 0, r));
	WHILE_NOT((rc = fi_tsend(from->ep, from->memory, 8, from->desc, from->peer, 1, r + 1)) != -FI_EAGAIN, "a send to be taken")
		node_read(from), fi_cq_read(to->cq, NULL, 0);
	succeed(rc, false, "a send");
	for (int i = 0; i < 100 && early; i++)
		node_read(from), fi_cq_read(to->cq, NULL, 0);
	if (early)
		MUST(fi_trecv(to->ep, to->memory, 8, to->desc, FI_ADDR_UNSPEC, 1, 0, r));
	WHILE_NOT((rc = fi_cq_readfrom(to->cq, &entry, 1, &source)) != -FI_EAGAIN, "a completion of the receive")
		node_read(from);
	succeed(rc, false, "fi_cq_readfrom");
	WHILE_NOT(r[1].completions, "a completion of the send")
		node_read(from), node_read(to);
	return source;
}

// routine_identify inserts two peers with FI_AV_USER_ID. Completions must name them by those identifiers.
static void routine_identify(void)
{
	const uint64_t user_id = 1ULL << 41; // FI_AV_USER_ID, which old headers lack
	struct node n = {.info = info_for(FI_EP_RDM, FI_TAGGED | FI_SOURCE | user_id, FI_THREAD_DOMAIN)}, peers[2];
	fi_addr_t ids[2] = {0x1234567, 0x7654321}, addrs[2];
	struct request r[2];
	node_open(&n);
	for (int i = 0; i < 2; i++) {
		peers[i] = (struct node){.info = n.info}, node_open(&peers[i]);
		peers[i].peer = node_insert(&peers[i], &n);
		addrs[i] = ids[i];
		int rc = fi_av_insert(n.av, peers[i].name, 1, &addrs[i], user_id, NULL);
		if (rc != 1) // fi_av(3) lets a provider refuse the flag
			conclude(LACKING, "FI_AV_USER_ID", "fi_av_insert refuses FI_AV_USER_ID");
	}
	for (int i = 0; i < 2; i++) {
		fi_addr_t source = source_of(&peers[i], &n, IS("unexpected"));
		DEMAND(source == ids[i], "the user's identifier as the source of a completion", "%#llx for %#llx", (unsigned long long)source, (unsigned long long)ids[i]);
		n.peer = addrs[i], node_send(&n, &peers[i], 0, 8, 1, r);
	}
	node_close(&peers[0]), node_close(&peers[1]), node_close(&n);
}
