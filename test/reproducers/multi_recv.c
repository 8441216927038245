// FI_MULTI_RECV on the completion that gives a buffer back: fi_cq(3), fi_msg(3).
#include "pair.h"

// open_pair returns the receiver's threshold.
static size_t open_pair(bool set_it)
{
	size_t least, size = sizeof least;

	pair((struct wish){.caps = FI_MULTI_RECV});
	OK(fi_getopt(&b.ep->fid, FI_OPT_ENDPOINT, FI_OPT_MIN_MULTI_RECV, &least, &size));
	if (set_it)
		fi_setopt(&b.ep->fid, FI_OPT_ENDPOINT, FI_OPT_MIN_MULTI_RECV, &least, size);
	return least;
}

static void expect_release_last(void)
{
	struct fi_cq_err_entry *last = completion(&b, rx);

	EXPECT(last && last->flags & FI_MULTI_RECV);
}

REPRODUCER(release_when_cancelled)
{
	size_t least = open_pair(true);

	POST(post_receive(in, 8 * least, FI_MULTI_RECV, rx));
	fi_cancel((void *)b.ep, rx);
	expect_release_last();
}

REPRODUCER(release_when_cancelled_in_use)
{
	size_t least = open_pair(true);

	POST(post_receive(in, 8 * least, FI_MULTI_RECV, rx));
	POST(fi_send(a.ep, out, 8, NULL, a.peer, tx));
	NEED(completion(&b, rx));
	fi_cancel((void *)b.ep, rx);
	expect_release_last();
}

REPRODUCER(release_when_truncated)
{
	size_t least = open_pair(true);

	POST(post_receive(in, 2 * least, FI_MULTI_RECV, rx));
	POST(fi_send(a.ep, out, 3 * least, NULL, a.peer, tx));
	expect_release_last();
}

REPRODUCER(release_at_default_threshold)
{
	size_t least = open_pair(false);

	POST(post_receive(in, least + 4, FI_MULTI_RECV, rx));
	POST(fi_send(a.ep, out, 8, NULL, a.peer, tx));
	expect_release_last();
}

// A short message uses the buffer up while a long one is still arriving in it.
REPRODUCER(release_after_two_senders)
{
	size_t least = open_pair(true);

	join(a.wish);
	POST(post_receive(in, HUGE + least + SMALL - 1, FI_MULTI_RECV, rx));
	POST(fi_send(a.ep, out, HUGE, NULL, a.peer, tx));
	a.awake = false;
	settle();
	POST(fi_send(c.ep, out, SMALL, NULL, c.peer, tx + 1));
	settle();
	a.awake = true;
	while (b.count < 2)
		progress();
	expect_release_last();
}
