// The ways to post an operation, and to cancel one.

static bool taken(struct op *o, ssize_t rc)
{
	o->ep->armed = false; // with SLEEPING
	o->posted += !rc;
	return rc != -FI_EAGAIN && !checked(rc, BROKEN, all->line, "the call");
}

// UNTIL makes a call until it returns -FI_EAGAIN, or so many of the series are posted.
#define UNTIL(o, goal, call) ON((o)->ep) while ((o)->posted < (goal) && (o)->posted < (o)->times && \
	(!(o)->depth || (o)->posted < (int)count(o) + (o)->depth) && taken(o, call)) continue

#define OFFER(o, most, call) do { int goal = (o)->posted + (most); UNTIL(o, goal, call); } while (0)

// INSIST is OFFER with a round after each -FI_EAGAIN.
#define INSIST(o, most, call) \
	for (int goal = (o)->posted + (most), quiet = 0;; quiet = keep_waiting(quiet, true, __LINE__, "-FI_EAGAIN to end")) { \
		UNTIL(o, goal, call); \
		if ((o)->posted == goal || (o)->posted == (o)->times) \
			break; \
	}

#define POST(o, call) INSIST(o, (o)->times, call)

// TRY is POST for a call that may refuse the operation.
#define TRY(o, call) AWAIT(all->rc != -FI_EAGAIN, "-FI_EAGAIN to end", ON((o)->ep) all->rc = call, (o)->posted += !all->rc)

static void again(struct op *o)
{
	ON(o->ep) o->posted = 0, o->first_entry = all->heard;
}

// RETRY lets an operation fail for a while, but never silently.
#define RETRY(o, call) for (int left = PATIENCE_MS / 10;; left--, usleep(10000), settle(), again(o)) { \
	EXPECT(left > 0, "an attempt to succeed"); \
	TRY(o, call); \
	AWAIT(count(o) == (uint64_t)(o)->posted, "a completion of " #o); \
	if (count(o) && !entry(o, 0)->err) \
		break; \
	if (all->rc) \
		ON((o)->ep) fi_enable((o)->ep->ep); \
}

// SEEK peeks until the message has arrived, or has had ample time to.
#define SEEK(o, call) for (int left = 400;; left--, again(o)) { \
	settle(); \
	POST(o, call); \
	AWAIT(count(o) > 0, "a completion of " #o); \
	if (entry(o, 0)->err != FI_ENOMSG || !left) \
		break; \
}

static void cancel(struct op *o)
{
	for (int i = 0; i < o->posted; i++)
		AWAIT(all->rc != -FI_EAGAIN || (int)count(o) > i, "fi_cancel to stop returning -FI_EAGAIN",
		      ON(o->ep) all->rc = fi_cancel(&o->ep->ep->fid, &o->contexts[i]));
	ON(o->ep) o->ep->armed = false; // with SLEEPING
}
