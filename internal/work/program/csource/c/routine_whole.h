// Whole lives: of a domain under each threading model, and of an endpoint past the end of its connection.

// register_each registers memory with each kind of access, through each call. It returns the number of regions.
static int register_each(struct node *n, struct fid_mr **regions)
{
	const uint64_t accesses[] = {FI_SEND, FI_RECV, FI_READ | FI_WRITE, FI_REMOTE_READ, FI_SEND | FI_RECV | FI_REMOTE_WRITE};
	static char memory[4096];
	struct iovec iov = {memory, sizeof memory};
	uint64_t key = 1;
	int count = 0;
	for (int i = 0; i < (n->info->caps & FI_RMA ? 5 : 2); i++) {
		struct fi_mr_attr attr[2] = {{.mr_iov = &iov, .iov_count = 1, .access = accesses[i], .requested_key = key++}}; // a newer library reads more
		MUST(fi_mr_regattr(n->domain, attr, 0, &regions[count++]));
		MUST(fi_mr_reg(n->domain, memory, sizeof memory, accesses[i], 0, key++, 0, &regions[count++], NULL));
		MUST(fi_mr_regv(n->domain, &iov, 1, accesses[i], 0, key++, 0, &regions[count++], NULL));
	}
	return count;
}

// routine_whole gives a domain two endpoints, and regions from before or after them. Every close must succeed, down to the fabric's.
static void routine_whole(void)
{
	enum fi_threading model = strstr(job.variant, "safe") ? FI_THREAD_SAFE : strstr(job.variant, "domain") ? FI_THREAD_DOMAIN : FI_THREAD_COMPLETION;
	struct fi_info *with_rma = answer(hints_for(FI_EP_RDM, FI_TAGGED | FI_RMA));
	struct fi_info *info = info_for(FI_EP_RDM, FI_TAGGED | (with_rma ? with_rma->caps & FI_RMA : 0), model);
	for (int regions_last = 0; regions_last < 2; regions_last++) {
		struct node a = {.info = info}, b = a;
		struct fid_mr *regions[15];
		struct request r[2];
		node_domain(&a);
		b.fabric = a.fabric, b.domain = a.domain;
		int count = strstr(job.variant, "regions-first") ? register_each(&a, regions) : 0;
		node_open(&a), node_open(&b);
		count = count ? count : register_each(&a, regions);
		a.peer = node_insert(&a, &b), b.peer = node_insert(&b, &a);
		node_send(&a, &b, 0, 8, 1, r), node_send(&b, &a, 0, 8, 1, r);
		if (regions_last)
			node_close_endpoint(&a), node_close_endpoint(&b);
		for (int i = 0; i < count; i++)
			SHUT(regions[i]);
		b.fabric = NULL, b.domain = NULL;
		node_close(&b), node_close(&a);
	}
}

// end_connection ends it in one of three ways, and waits until the server can know.
static void end_connection(struct node *nodes, int way)
{
	struct node *client = nodes + 1, *server = nodes + 5;
	if (way == 0)
		MUST(fi_shutdown(server->ep, 0));
	else if (way == 1)
		MUST(fi_shutdown(client->ep, 0));
	else
		node_close_endpoint(client);
	PUMP(way == 0 || server->shut_down, "FI_SHUTDOWN at the peer");
}

// routine_ended posts on an endpoint whose connection is over. The call must be refused, or its operation must end.
static void routine_ended(void)
{
	static struct request requests[3]; // they outlive a failure
	for (int way = 0; way < 3; way++) {
		struct node nodes[9] = {{.info = info_for(FI_EP_MSG, FI_MSG, FI_THREAD_DOMAIN)}}, *server = nodes + 5;
		struct fid_pep *pep = node_listen(nodes);
		struct request *r = memset(requests + way, 0, sizeof *r);
		connect_pairs(nodes, 1);
		end_connection(nodes, way);
		ssize_t rc = IS("send") ? fi_send(server->ep, server->memory, 8, server->desc, 0, r) : fi_recv(server->ep, server->memory, 8, server->desc, 0, r);
		PUMP(rc || r->completions, "an operation on a disconnected endpoint to be refused, or to complete");
		DEMAND(rc || r->err || IS("send"), "an error for a receive that nobody can send to", "success");
		server->fabric = NULL;
		node_close(server), node_close(nodes + 1);
		SHUT(pep);
		node_close(nodes);
	}
}
