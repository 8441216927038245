// Threads that share all that a threading model lets them.

enum { THREADS = 4, RACE_MS = 400, RACE_TURNS = 200000 }; // with routine_share routine_traffic

// A racer is one of the threads, with the two nodes that it uses.
struct racer { pthread_t thread; int index; long turns; struct timespec start; struct node *a, *b; struct fid_cntr *cntr; };

// racing is true until the thread has had its turns or its time, or another has failed.
static bool racing(struct racer *r)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	if (!r->turns)
		r->start = now;
	long ms = (now.tv_sec - r->start.tv_sec) * 1000 + (now.tv_nsec - r->start.tv_nsec) / 1000000;
	return !job.verdict && ms < RACE_MS && r->turns < RACE_TURNS && ++r->turns;
}

static void run_racers(struct racer *racers, void *(*work)(void *))
{
	int started = 0;
	while (started < THREADS && !pthread_create(&racers[started].thread, NULL, work, &racers[started]))
		started++;
	for (int i = 0; i < started; i++)
		pthread_join(racers[i].thread, NULL);
	if (job.verdict || started < THREADS)
		conclude(LACKING, "threads", "no thread can be started");
}

static void *race_register(void *arg)
{
	enum { HELD = 16, SIZE = 64 };
	struct racer *r = arg;
	struct fid_mr *held[HELD] = {0};
	while (racing(r)) {
		long slot = r->turns * 7 % HELD, key = 1 + slot * THREADS + r->index;
		SHUT(held[slot]);
		MUST(fi_mr_reg(r->a->domain, r->a->memory + key * SIZE, SIZE, FI_REMOTE_WRITE, 0, key, 0, &held[slot], NULL));
	}
	for (int i = 0; i < HELD; i++)
		SHUT(held[i]);
	return NULL;
}

static void *race_insert(void *arg)
{
	struct racer *r = arg;
	while (racing(r)) {
		fi_addr_t addr = node_insert(r->a, r->b);
		MUST(fi_av_remove(r->a->av, &addr, 1, 0));
	}
	return NULL;
}

static void *race_queues(void *arg)
{
	struct racer *r = arg;
	while (racing(r)) {
		struct node n = {.info = r->a->info, .fabric = r->a->fabric, .domain = r->a->domain};
		node_queues(&n);
		SHUT(n.av), SHUT(n.cq);
	}
	return NULL;
}

// Endpoints come and go on a queue that others read.
static void *race_endpoints(void *arg)
{
	struct racer *r = arg;
	while (racing(r)) {
		struct node n = {.info = r->a->info, .fabric = r->a->fabric, .domain = r->a->domain, .av = r->a->av, .cq = r->a->cq};
		if (r->index % 2)
			node_open(&n), node_close_endpoint(&n);
		else
			node_read(&n), usleep(10);
	}
	return NULL;
}

static void *race_counter(void *arg)
{
	struct racer *r = arg;
	while (racing(r))
		MAY(fi_cntr_add(r->cntr, 1));
	return NULL;
}

// routine_share has threads make control calls on one FI_THREAD_SAFE domain.
static void routine_share(void)
{
	struct node a = {.info = info_for(FI_EP_RDM, IS("register") ? FI_RMA : FI_TAGGED, FI_THREAD_SAFE)}, peers[THREADS];
	struct racer racers[THREADS];
	struct fid_cntr *cntr = NULL;
	uint64_t turns = 0;
	node_open(&a);
	if (IS("counter"))
		MAY(fi_cntr_open(a.domain, &(struct fi_cntr_attr){0}, &cntr, NULL));
	for (int i = 0; i < THREADS; i++) {
		peers[i] = (struct node){.info = a.info};
		if (IS("insert"))
			node_open(&peers[i]);
		racers[i] = (struct racer){.index = i, .a = &a, .b = &peers[i], .cntr = cntr};
	}
	if (IS("register"))
		run_racers(racers, race_register);
	if (IS("insert"))
		run_racers(racers, race_insert);
	if (IS("queues"))
		run_racers(racers, race_queues);
	if (IS("endpoints"))
		run_racers(racers, race_endpoints);
	if (IS("counter"))
		run_racers(racers, race_counter);
	for (int i = 0; i < THREADS; i++)
		turns += racers[i].turns, node_close(&peers[i]);
	DEMAND(!cntr || fi_cntr_read(cntr) == turns, "a counter to hold every thread's additions", "%llu of %llu",
	       (unsigned long long)fi_cntr_read(cntr), (unsigned long long)turns);
	SHUT(cntr);
	node_close(&a);
}

static void *race_messages(void *arg)
{
	static struct request requests[THREADS][2]; // they outlive a thread that fails
	const size_t sizes[] = {8, 1021, 8, 20011};
	struct racer *r = arg;
	while (racing(r))
		node_send(r->a, r->b, r->index * (NODE_BYTES / THREADS), sizes[r->turns % 4], 1 + r->index, requests[r->index]);
	return NULL;
}

// routine_traffic has threads share two endpoints (safe), two domains (completion) or two fabrics (domain).
static void routine_traffic(void)
{
	struct fi_info *info = info_for(FI_EP_RDM, FI_TAGGED, IS("safe") ? FI_THREAD_SAFE : IS("domain") ? FI_THREAD_DOMAIN : FI_THREAD_COMPLETION);
	struct node nodes[2 * THREADS];
	struct racer racers[THREADS];
	int count = IS("safe") ? 2 : 2 * THREADS;
	for (int i = 0; i < count; i++) {
		nodes[i] = (struct node){.info = info};
		if (i >= 2)
			nodes[i].fabric = nodes[i % 2].fabric, nodes[i].domain = IS("completion") ? nodes[i % 2].domain : NULL;
		node_open(&nodes[i]);
	}
	for (int i = 0; i < count; i++)
		nodes[i].peer = node_insert(&nodes[i], &nodes[i ^ 1]);
	for (int i = 0; i < THREADS; i++)
		racers[i] = (struct racer){.index = i, .a = &nodes[2 * i % count], .b = &nodes[2 * i % count + 1]};
	run_racers(racers, race_messages);
	for (int i = count; i-- > 0;) {
		if (i >= 2)
			nodes[i].fabric = NULL, nodes[i].domain = IS("completion") ? NULL : nodes[i].domain;
		node_close(&nodes[i]);
	}
}
