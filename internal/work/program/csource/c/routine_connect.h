// Connected endpoints and datagrams, with both ends in this process.

// node_events reads one event, and one completion if there is an endpoint.
static void node_events(struct node *n)
{
	struct { struct fi_eq_cm_entry cm; char data[256]; } e = {0};
	struct fi_eq_err_entry error[2] = {{0}}; // a newer library fills more
	uint32_t kind = 0;
	errno = EAGAIN; // as any earlier call may have left it
	ssize_t rc = n->eq ? fi_eq_read(n->eq, &kind, &e, sizeof e, 0) : -FI_EAGAIN;
	if (rc == -FI_EAVAIL && MUST(fi_eq_readerr(n->eq, error, 0))) {
		n->error = error->err ? abs(error->err) : FI_EOTHER;
		if (error->err_data && error->err_data_size >= sizeof n->cm_data)
			memcpy(n->cm_data, error->err_data, sizeof n->cm_data);
	} else if (rc != -FI_EAGAIN && rc != -FI_EINTR && succeed(rc, false, "fi_eq_read")) {
		if (rc >= (ssize_t)(sizeof e.cm + sizeof n->cm_data))
			memcpy(n->cm_data, e.data, sizeof n->cm_data);
		DEMAND(kind != FI_CONNREQ || n->requested < 8, "one FI_CONNREQ for each fi_connect", "more");
		if (kind == FI_CONNREQ)
			n->requests[n->requested++] = e.cm.info;
		n->connected += kind == FI_CONNECTED, n->shut_down += kind == FI_SHUTDOWN;
	}
	errno = EAGAIN;
	if (n->ep)
		node_read(n);
}

// PUMP attends to the listener and to every node, until something is so.
#define PUMP(so, expected) WHILE_NOT(so, expected) for (int n_ = 0; n_ < 9; n_++) node_events(&nodes[n_])

static struct fid_pep *node_listen(struct node *n)
{
	struct fid_pep *pep;
	if (!n->fabric)
		MUST(fi_fabric(n->info->fabric_attr, &n->fabric, NULL));
	MUST(fi_eq_open(n->fabric, &(struct fi_eq_attr){.size = 64}, &n->eq, NULL));
	MUST(fi_passive_ep(n->fabric, n->info, &pep, NULL));
	MUST(fi_pep_bind(pep, &n->eq->fid, 0)), MUST(fi_listen(pep));
	n->namelen = sizeof n->name;
	MUST(fi_getname(&pep->fid, n->name, &n->namelen));
	return pep;
}

// aimed_at names the listener in a copy of the info, since verbs finds its route as the endpoint opens.
static struct fi_info *aimed_at(struct node *listener, struct fi_info *info)
{
	info = fi_dupinfo(info);
	info->dest_addr = memcpy(malloc(listener->namelen), listener->name, listener->namelen);
	info->dest_addrlen = listener->namelen;
	return info;
}

static void connect_client(struct node *client, struct node *listener)
{
	*client = (struct node){.info = aimed_at(listener, listener->info)};
	node_open(client);
	int rc = fi_connect(client->ep, listener->name, "request", 8);
	client->error = rc == -FI_ECONNREFUSED ? -rc : succeed(rc, false, "fi_connect");
}

static void take_request(struct node *server, struct node *listener, int which)
{
	*server = (struct node){.info = listener->requests[which], .fabric = listener->fabric};
	node_open(server);
}

// send_from_each finds out which server each client has reached, since nothing else says so.
static void send_from_each(struct node *nodes, int count)
{
	struct node *clients = nodes + 1, *servers = nodes + 5;
	static struct request r[8];
	unsigned heard = 0;
	memset(r, 0, sizeof r);
	for (int i = 0; i < count; i++) {
		ssize_t rc;
		*clients[i].memory = 1 << i;
		MUST(fi_recv(servers[i].ep, servers[i].memory, 1, servers[i].desc, 0, r + i));
		PUMP((rc = fi_send(clients[i].ep, clients[i].memory, 1, clients[i].desc, 0, r + 4 + i)) != -FI_EAGAIN, "a send to be taken");
		succeed(rc, false, "fi_send");
	}
	for (int i = 0; i < count; i++) {
		PUMP(r[i].completions && r[4 + i].completions, "a completion of each send and receive");
		heard += r[i].err || r[4 + i].err ? 0 : *servers[i].memory;
	}
	DEMAND(heard == (1u << count) - 1, "one message from each client", "the clients of mask %#x", heard);
}

// connect_pairs makes connections at once, and uses each.
static void connect_pairs(struct node *nodes, int count)
{
	struct node *listener = nodes, *clients = nodes + 1, *servers = nodes + 5;
	struct request r[2];
	int before = listener->requested;
	for (int i = 0; i < count; i++)
		connect_client(&clients[i], listener);
	PUMP(listener->requested == before + count, "an FI_CONNREQ for each fi_connect");
	DEMAND(!strcmp(listener->cm_data, "request"), "fi_connect's data in the FI_CONNREQ", "other bytes");
	for (int i = 0; i < count; i++)
		take_request(&servers[i], listener, before + i), MUST(fi_accept(servers[i].ep, "welcome", 8));
	for (int i = 0; i < count; i++) {
		PUMP((clients[i].connected && servers[i].connected) || clients[i].error, "FI_CONNECTED at both ends");
		DEMAND(!clients[i].error, "FI_CONNECTED", "%s", fi_strerror(clients[i].error));
		DEMAND(!strcmp(clients[i].cm_data, "welcome"), "fi_accept's data in the FI_CONNECTED", "other bytes");
	}
	if (count == 1)
		node_send(clients, servers, 0, 8, 0, r), node_send(servers, clients, 0, NODE_BYTES, 0, r);
	else
		send_from_each(nodes, count);
}

// spoil_handshake lets one end give up, and checks that the other is told or unharmed.
static void spoil_handshake(struct node *nodes, struct fid_pep *pep)
{
	struct node *listener = nodes, *client = nodes + 1, *server = nodes + 5;
	connect_client(client, listener);
	PUMP(listener->requested, "an FI_CONNREQ");
	if (IS("rejected")) {
		MUST(fi_reject(pep, listener->requests[0]->handle, "go away", 8));
		PUMP(client->error || client->connected, "an error event for a rejected connection");
		DEMAND(client->error == FI_ECONNREFUSED && !strcmp(client->cm_data, "go away"), "FI_ECONNREFUSED, with fi_reject's data",
		       "%s, with \"%.7s\"", fi_strerror(client->error), client->cm_data);
	} else if (IS("server-gives-up")) {
		take_request(server, listener, 0), node_close_endpoint(server);
		PUMP(client->error || client->shut_down, "an event that ends fi_connect, once the peer has closed its endpoint");
	} else {
		node_close(client);
		*server = (struct node){.info = listener->requests[0], .fabric = listener->fabric};
		node_bind(server);
		if (!fi_enable(server->ep)) // verbs learns here that the client has gone
			fi_accept(server->ep, NULL, 0);
		for (int i = 0; i < 20; i++)
			node_events(server), usleep(1000);
	}
	server->fabric = NULL;
	if (server->info)
		node_close(server);
	node_close(client);
}

static void routine_connect(void)
{
	struct node nodes[9] = {{.info = info_for(FI_EP_MSG, FI_MSG, FI_THREAD_DOMAIN)}}, *listener = nodes, *client = nodes + 1, *server = nodes + 5;
	struct fid_pep *pep = node_listen(listener);
	size_t room = sizeof listener->cm_data;
	if (!fi_getopt(&pep->fid, FI_OPT_ENDPOINT, FI_OPT_CM_DATA_SIZE, &room, &(size_t){sizeof room}) && room < sizeof listener->cm_data)
		conclude(LACKING, "connection data", "%s carries only %zu bytes of connection data", job.provider, room);
	if (IS("no-listener")) {
		SHUT(pep), connect_client(client, listener);
		PUMP(client->error, "an error event for a connection to nobody");
	} else {
		if (IS("rejected") || IS("server-gives-up") || IS("client-gives-up"))
			spoil_handshake(nodes, pep);
		connect_pairs(nodes, IS("at-once") ? 4 : 1);
	}
	if (IS("shutdown") || IS("close")) {
		IS("close") ? node_close_endpoint(client) : (void)MUST(fi_shutdown(client->ep, 0));
		PUMP(server->shut_down, "FI_SHUTDOWN at the peer");
	}
	for (int i = 8; i > 0; i--)
		if (nodes[i].info)
			nodes[i].fabric = i < 5 ? nodes[i].fabric : NULL, node_close(&nodes[i]);
	SHUT(pep);
	node_close(listener);
}

// routine_datagram lets datagrams be lost. Each receive that has had one must complete, once.
static void routine_datagram(void)
{
	enum { COUNT = 48, SIZE = 512 };
	struct node a = {.info = info_for(FI_EP_DGRAM, FI_MSG, FI_THREAD_DOMAIN)}, b = {.info = a.info, .cq_size = IS("full-cq") ? 8 : 0};
	static struct request sends[COUNT], receives[COUNT];
	ssize_t rc;
	memset(sends, 0, sizeof sends), memset(receives, 0, sizeof receives);
	node_open(&a), node_open(&b);
	a.peer = node_insert(&a, &b), b.peer = node_insert(&b, &a);
	for (int i = 0; i < COUNT && (rc = fi_recv(b.ep, b.memory + i * SIZE, SIZE, b.desc, FI_ADDR_UNSPEC, receives + i)) != -FI_EAGAIN; i++)
		succeed(rc, false, "fi_recv");
	for (int i = 0; i < COUNT; i++) {
		memset(a.memory + i * SIZE, 1 + i, SIZE);
		WHILE_NOT((rc = fi_send(a.ep, a.memory + i * SIZE, 1 + 10 * i, a.desc, a.peer, sends + i)) != -FI_EAGAIN, "fi_send to be taken")
			node_read(&a), fi_cq_read(b.cq, NULL, 0);
		succeed(rc, false, "fi_send");
		for (int j = 0; j < 4; j++)
			node_read(&a), fi_cq_read(b.cq, NULL, 0);
	}
	WHILE_NOT(b.memory[0] && sends[COUNT - 1].completions, "the sends to complete, and some datagram to arrive")
		node_read(&a), node_read(&b);
	for (int i = 0; i < COUNT && b.memory[i * SIZE]; i++) {
		WHILE_NOT(receives[i].completions, "a completion of each receive that a datagram has filled")
			node_read(&a), node_read(&b);
		int which = b.memory[i * SIZE] - 1;
		DEMAND(which >= 0 && which < COUNT && !receives[i].err && receives[i].len == 1u + 10 * which &&
		       !memcmp(b.memory + i * SIZE, a.memory + which * SIZE, receives[i].len), "a datagram as it was sent", "len %zu, err %d", receives[i].len, receives[i].err);
		node_read(&b);
	}
	node_close(&a), node_close(&b);
}
