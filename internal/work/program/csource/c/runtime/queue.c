// Reading completion queues, a round at a time.

// op stands for an operation, or a series of which at most depth are pending.
static struct op *op(struct ep *e, int times, int depth, struct op *context_of)
{
	struct op *o = shared(sizeof *o);
	o->contexts = context_of ? context_of->contexts : shared(times * sizeof *o->contexts);
	o->ep = e, o->times = times, o->depth = depth, o->earlier = last_op;
	return last_op = o;
}

#define context(o) &(o)->contexts[(o)->posted]

static struct entry *record(struct ep *e, const void *raw, size_t size)
{
	if (all->heard == ENTRIES)
		END(BROKEN, "the completions do not end");
	struct entry *n = memcpy(&all->log[all->heard++], raw, size);
	n->reader = e;
	for (struct op *o = last_op; o && !n->op; o = o->earlier)
		if (n->context - (uintptr_t)o->contexts < o->times * sizeof *o->contexts)
			n->op = o;
	return n;
}

// take records what a read of the queue returned.
static bool take(struct ep *e, ssize_t n, const fi_addr_t *sources)
{
	size_t size = sizeof(struct fi_cq_tagged_entry);
	size = e->wish.format == FI_CQ_FORMAT_CONTEXT ? sizeof(struct fi_cq_entry) : size; // with format
	size = e->wish.format == FI_CQ_FORMAT_MSG ? sizeof(struct fi_cq_msg_entry) : size; // with format
	size = e->wish.format == FI_CQ_FORMAT_DATA ? sizeof(struct fi_cq_data_entry) : size; // with format
	struct fi_cq_err_entry error[2] = {{0}}; // a newer library fills more
	if (n == -FI_EAVAIL && fi_cq_readerr(e->cq, error, 0) > 0)
		return record(e, error, offsetof(struct entry, err))->err = error->err ? abs(error->err) : FI_EOTHER, true;
	if (n != -FI_EAVAIL && n != -FI_EAGAIN && n != -FI_EINTR)
		checked(n, BROKEN, __LINE__, "reading the completion queue");
	for (ssize_t i = 0; i < n; i++)
		record(e, (char *)e->batch + i * size, size)->source = sources ? sources[i] : 0;
	return n > 0;
}

// asleep follows fi_poll(3): after a successful fi_trywait, no call is made until the descriptor is ready.
static bool asleep(struct ep *e)
{
	struct pollfd p = {.events = POLLIN | POLLPRI};
	NEED(fi_control(&e->cq->fid, FI_GETWAIT, &p.fd));
	e->armed = e->armed || !fi_trywait(e->fabric, &(struct fid *){&e->cq->fid}, 1);
	e->since = e->waiting ? e->since : now_ms();
	e->waiting = e->armed && !poll(&p, 1, 0);
	e->slept = e->waiting ? now_ms() - e->since : 0;
	return e->waiting;
}

static void *blocked_read(void *arg)
{
	struct ep *e = arg;
	long start = now_ms();
	while ((e->woken = fi_cq_sread(e->cq, e->batch, BATCH, NULL, e->timeout)) == -FI_EINTR)
		continue;
	e->blocked = now_ms() - start > e->blocked ? now_ms() - start : e->blocked;
	return NULL;
}

// block leaves a thread in fi_cq_sread.
static void block(struct ep *e, long timeout)
{
	e->timeout = timeout, e->blocking = e->waiting = true;
	NEED(-pthread_create(&e->thread, NULL, blocked_read, e));
	usleep(5000);
}

static void collect(struct ep *e)
{
	if (!pthread_tryjoin_np(e->thread, NULL))
		e->blocking = e->waiting = false, take(e, e->woken, NULL);
}

static void attend(struct ep *e, enum mode mode)
{
	if (!e->enabled || mode == NO_PROGRESS)
		return;
	if (e->blocking) // with block
		return collect(e); // with block
	if (mode == SLEEPING && asleep(e)) // with SLEEPING
		return; // with SLEEPING
	e->armed = e->waiting = false; // with SLEEPING
	for (int empty = 0; empty < 6; empty++) {
		if (mode == PROGRESS_ONLY) { // with PROGRESS_ONLY
			fi_cq_read(e->cq, e->batch, 0); // with PROGRESS_ONLY
			continue; // with PROGRESS_ONLY
		} // with PROGRESS_ONLY
		if (mode == READING_FROM) { // with READING_FROM
			fi_addr_t sources[BATCH]; // with READING_FROM
			memset(sources, 0x5a, sizeof sources); // with READING_FROM
			empty *= !take(e, fi_cq_readfrom(e->cq, e->batch, BATCH, sources), sources); // with READING_FROM
			continue; // with READING_FROM
		} // with READING_FROM
		empty *= !take(e, fi_cq_read(e->cq, e->batch, BATCH), NULL);
	}
	if (e->eq) // with events
		e->events += fi_eq_read(e->eq, &(uint32_t){0}, e->batch, sizeof e->batch, 0) != -FI_EAGAIN; // with events
	if (e->wish.counted) { // with counted
		e->sent = fi_cntr_read(e->counters[0]), e->senterrors = fi_cntr_readerr(e->counters[0]); // with counted
		e->received = fi_cntr_read(e->counters[1]), e->receivederrors = fi_cntr_readerr(e->counters[1]); // with counted
	} // with counted
}

// one_round attends to each endpoint, and is true if one had a completion. rouse ends NO_PROGRESS for that long.
static bool one_round(bool rouse)
{
	int before = all->heard;
	for (int i = 0; i < endpoints; i++)
		ON(eps[i]) attend(eps[i], rouse && eps[i]->mode == NO_PROGRESS ? READING : eps[i]->mode);
	return all->heard != before;
}

static void settle(void)
{
	for (int quiet = 0; quiet < 20; quiet++)
		quiet *= !one_round(false);
}

static void read_to_the_end(void)
{
	for (int i = 0; i < endpoints; i++)
		ON(eps[i]) eps[i]->mode = READING;
	settle();
}

static int keep_waiting(int quiet, bool rouse, int line, const char *want)
{
	if (quiet > 100 + PATIENCE_MS)
		broken(line, want);
	if (quiet > 100)
		usleep(1000);
	return one_round(rouse) ? 0 : quiet + 1;
}

// AWAIT makes rounds until something is so. Any further arguments run before each look.
#define AWAIT(so, want, ...) for (int quiet = 0;; quiet = keep_waiting(quiet, false, __LINE__, want ", but waited in vain")) { __VA_ARGS__; if (so) break; }
