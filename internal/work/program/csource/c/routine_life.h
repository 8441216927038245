// The lives of objects: early calls, orders of closing, and leaks.

// routine_busy closes an object too early. That must be refused, and must do no harm.
static void routine_busy(void)
{
	struct node n = {.info = info_for(FI_EP_RDM, IS("domain-mr") ? FI_RMA : FI_TAGGED, FI_THREAD_DOMAIN)};
	struct fid_cntr *cntr = NULL;
	static char memory[64];
	node_domain(&n);
	if (IS("domain-cq") || IS("domain-av"))
		node_queues(&n), IS("domain-cq") ? (void)SHUT(n.av) : (void)SHUT(n.cq);
	if (IS("domain-mr"))
		MUST(fi_mr_reg(n.domain, memory, sizeof memory, FI_REMOTE_WRITE, 0, 1, 0, &n.mr, NULL));
	if (IS("domain-counter") || IS("counter"))
		MAY(fi_cntr_open(n.domain, &(struct fi_cntr_attr){0}, &cntr, NULL));
	if (IS("counter"))
		node_bind(&n), MAY(fi_ep_bind(n.ep, &cntr->fid, FI_SEND)), node_enable(&n);
	if (IS("domain-endpoint"))
		node_open(&n);
	int rc = fi_close(IS("counter") ? &cntr->fid : IS("fabric") ? &n.fabric->fid : &n.domain->fid);
	DEMAND(rc == -FI_EBUSY, "-FI_EBUSY from fi_close of an object that another stands on", "%s", result_of(rc));
	node_close_endpoint(&n);
	SHUT(cntr);
	node_close(&n);
}

// routine_order closes what an endpoint stood on, in every order.
static void routine_order(void)
{
	struct node n = {.info = info_for(FI_EP_RDM, FI_TAGGED, FI_THREAD_DOMAIN)};
	for (int order = 0; order < 6; order++) {
		struct fid_cntr *cntr = NULL;
		node_bind(&n);
		if (!fi_cntr_open(n.domain, &(struct fi_cntr_attr){0}, &cntr, NULL))
			fi_ep_bind(n.ep, &cntr->fid, FI_SEND | FI_RECV);
		if (!IS("bound"))
			node_enable(&n);
		if (IS("used")) {
			struct node peer = {.info = n.info};
			struct request r[2];
			node_open(&peer);
			peer.peer = node_insert(&peer, &n), n.peer = node_insert(&n, &peer);
			node_send(&peer, &n, 0, 8, 1, r), node_send(&n, &peer, 0, 8, 1, r);
			node_close(&peer);
		}
		node_close_endpoint(&n);
		for (int i = 0; i < 3; i++) {
			int which = (order + (order < 3 ? i : 3 - i)) % 3;
			which == 0 ? (void)SHUT(n.cq) : which == 1 ? (void)SHUT(n.av) : (void)SHUT(cntr);
		}
		node_close(&n);
	}
}

// routine_early makes a call before the endpoint is ready for it. Any result will do, but for a crash.
static void routine_early(void)
{
	struct node n = {.info = info_for(FI_EP_RDM, FI_TAGGED, FI_THREAD_DOMAIN)};
	node_queues(&n);
	MUST(fi_endpoint(n.domain, n.info, &n.ep, NULL));
	if (!IS("enable-without-av"))
		MUST(fi_ep_bind(n.ep, &n.av->fid, 0));
	if (!IS("enable-without-cq"))
		MUST(fi_ep_bind(n.ep, &n.cq->fid, FI_SEND | FI_RECV));
	if (IS("getname"))
		fi_getname(&n.ep->fid, n.name, &(size_t){sizeof n.name});
	else if (IS("cq-read"))
		fi_cq_read(n.cq, n.name, 1);
	else
		fi_enable(n.ep);
	node_close(&n);
}

static long open_descriptors(void)
{
	long count = 0;
	DIR *dir = opendir("/proc/self/fd");
	while (dir && readdir(dir))
		count++;
	if (dir)
		closedir(dir);
	return count;
}

// mallinfo2 would need glibc 2.33. A difference survives the overflow of these.
static unsigned heap_in_use(void)
{
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
	struct mallinfo m = mallinfo();
	return (unsigned)m.uordblks + (unsigned)m.hblkhd;
}

// leak_cycle makes what the variant names, and releases it.
static void leak_cycle(struct node *lasting)
{
	struct node a = {.info = lasting->info}, b = a;
	if (IS("getinfo"))
		fi_freeinfo(info_for(FI_EP_RDM, FI_TAGGED, FI_THREAD_DOMAIN));
	if (IS("register"))
		MUST(fi_mr_reg(lasting->domain, lasting->memory, 4096, FI_REMOTE_WRITE, 0, 1, 0, &a.mr, NULL));
	if (IS("queues"))
		node_queues(&a);
	if (IS("endpoint"))
		node_open(&a);
	if (IS("traffic")) {
		struct request r[2];
		node_open(&a), node_open(&b);
		a.peer = node_insert(&a, &b), b.peer = node_insert(&b, &a);
		node_send(&a, &b, 0, NODE_BYTES, 1, r), node_send(&b, &a, 0, 8, 1, r);
	}
	node_close(&a), node_close(&b);
}

// A stretch has a thread of its own, since a thread's cache of free blocks counts as in use until it ends.
static void *leak_stretch(void *lasting)
{
	leak_cycle(lasting), leak_cycle(lasting);
	return NULL;
}

// routine_leak objects only to growth in every one of several stretches, which no cache or pool explains.
static void routine_leak(void)
{
	enum { STRETCHES = 10, CYCLES = 2, LEAST_BLOCK = 32 };
	struct node lasting = {.info = info_for(FI_EP_RDM, IS("register") ? FI_RMA : FI_TAGGED, FI_THREAD_DOMAIN)};
	long descriptors = 1 << 30, bytes = 1 << 30;
	node_open(&lasting);
	for (int i = 0; i < STRETCHES && (descriptors >= CYCLES || bytes >= CYCLES * LEAST_BLOCK); i++) {
		long had = open_descriptors();
		unsigned used = heap_in_use();
		pthread_t thread;
		if (pthread_create(&thread, NULL, leak_stretch, &lasting) || pthread_join(thread, NULL) || job.verdict)
			conclude(LACKING, "a thread", "no thread can be started");
		int grown = (int)(heap_in_use() - used);
		had = open_descriptors() - had;
		descriptors = had < descriptors ? had : descriptors, bytes = grown < bytes ? grown : bytes;
	}
	if (descriptors >= CYCLES || bytes >= CYCLES * LEAST_BLOCK)
		conclude(LEAKED, "all to be released that was taken", "at least %ld descriptors and %ld bytes more after each cycle", descriptors / CYCLES, bytes / CYCLES);
	node_close(&lasting);
}

// routine_counter checks the calls that change a counter or wait for it.
static void routine_counter(void)
{
	struct node n = {.info = info_for(FI_EP_RDM, FI_TAGGED, FI_THREAD_DOMAIN)};
	struct fid_cntr *cntr;
	node_bind(&n);
	MAY(fi_cntr_open(n.domain, &(struct fi_cntr_attr){.wait_obj = IS("wait") ? FI_WAIT_UNSPEC : FI_WAIT_NONE}, &cntr, NULL));
	MAY(fi_ep_bind(n.ep, &cntr->fid, FI_SEND));
	node_enable(&n);
	DEMAND(!fi_cntr_read(cntr) && !fi_cntr_readerr(cntr), "a new counter to read 0", "more");
	MAY(fi_cntr_set(cntr, 40)), MAY(fi_cntr_add(cntr, 2));
	if (IS("wait")) {
		int reached = MAY(fi_cntr_wait(cntr, 42, 1000)), beyond = fi_cntr_wait(cntr, 43, 20);
		DEMAND(!reached && beyond == -FI_ETIMEDOUT, "-FI_ETIMEDOUT from fi_cntr_wait for more than the counter holds", "%s", result_of(beyond));
	}
	MAY(fi_cntr_seterr(cntr, 5)), MAY(fi_cntr_adderr(cntr, 2));
	DEMAND(fi_cntr_read(cntr) == 42 && fi_cntr_readerr(cntr) == 7, "the counter to read 42, with 7 errors", "%llu and %llu",
	       (unsigned long long)fi_cntr_read(cntr), (unsigned long long)fi_cntr_readerr(cntr));
	node_close_endpoint(&n);
	SHUT(cntr);
	node_close(&n);
}
