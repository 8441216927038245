// The terms of conditions, over the completions that have been read.

static bool counts(const struct entry *n, struct op *o)
{
	const uint64_t kinds = FI_SEND | FI_RECV | FI_MSG | FI_TAGGED | FI_RMA | FI_READ | FI_WRITE | FI_REMOTE_CQ_DATA | FI_MULTI_RECV;
	return n->op == o && (n->err || n->len || (n->flags & kinds) != FI_MULTI_RECV); // not one that only releases a buffer
}

// TALLY defines a count over the completions n of an operation or endpoint x.
#define TALLY(name, type, first, is) static uint64_t name(type *x) \
	{ uint64_t sum = 0; for (struct entry *n = all->log + first; n < all->log + all->heard; n++) sum += is; return sum; }

TALLY(count, struct op, x->first_entry, counts(n, x)) // with FI_MULTI_RECV
TALLY(count, struct op, x->first_entry, n->op == x) // without FI_MULTI_RECV

TALLY(failures, struct op, x->first_entry, n->op == x && n->err)

TALLY(cancelled, struct op, x->first_entry, n->op == x && n->err == FI_ECANCELED)

TALLY(misplaced, struct op, x->first_entry, n->op == x && n->reader->addr != x->ep->addr)

TALLY(releases, struct op, x->first_entry, n->op == x && n->flags & FI_MULTI_RECV)

TALLY(logged, struct ep, 0, n->reader == x)

TALLY(strays, struct ep, 0, n->reader == x && !n->op)

// late counts the completions after the one that released a buffer.
static uint64_t late(struct op *o)
{
	uint64_t sum = 0, released = 0;
	for (struct entry *n = all->log; n < all->log + all->heard; n++)
		if (n->op == o)
			sum += released, released |= !!(n->flags & FI_MULTI_RECV);
	return sum;
}

// reported counts the writes of a series whose data, from first on, the target has seen.
static uint64_t reported(struct op *o, struct ep *target, uint64_t first)
{
	bool seen[4096] = {0};
	uint64_t sum = 0;
	for (struct entry *n = all->log; n < all->log + all->heard; n++)
		if (n->reader == target && !n->op && !n->err && n->data - first < (uint64_t)o->times && !seen[n->data - first])
			seen[n->data - first] = true, sum++;
	return sum;
}

// entry is one of an operation's completions, or zeros.
static struct entry *entry(struct op *o, int index)
{
	struct entry *n = all->log + o->first_entry;
	while (n < all->log + all->heard && (!counts(n, o) || index--)) // with FI_MULTI_RECV
	while (n < all->log + all->heard && (n->op != o || index--)) // without FI_MULTI_RECV
		n++;
	return n;
}

// nth_read is one of the completions that an endpoint has read, or zeros.
static struct entry *nth_read(struct ep *e, int index)
{
	struct entry *n = all->log;
	while (n < all->log + all->heard && (n->reader != e || index--))
		n++;
	return n;
}

#define SUCCEEDS(o) do { AWAIT(count(o) > 0, "a completion of " #o); EXPECT(!entry(o, 0)->err, #o " to succeed"); } while (0)
