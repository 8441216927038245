// A message that is longer than its receive: fi_cq(3), fi_domain(3).
#include "pair.h"

static struct fi_cq_err_entry *truncate_small(bool unexpected)
{
	pair((struct wish){0});
	POST(fi_senddata(a.ep, out, SMALL, NULL, 7, a.peer, tx));
	if (unexpected) // otherwise b makes no progress before the receive is posted
		settle();
	POST(post_receive(in, SMALL / 2, 0, rx));
	struct fi_cq_err_entry *e = completion(&b, rx);
	EXPECT(e);
	return e;
}

REPRODUCER(truncated_len) { EXPECT(truncate_small(false)->len <= SMALL / 2); }
REPRODUCER(truncated_len_when_unexpected) { EXPECT(truncate_small(true)->len <= SMALL / 2); }

REPRODUCER(truncated_olen)
{
	struct fi_cq_err_entry *e = truncate_small(false);

	EXPECT(abs(e->err) != FI_ETRUNC || e->olen >= SMALL / 2);
}

REPRODUCER(truncated_data)
{
	struct fi_cq_err_entry *e = truncate_small(false);

	EXPECT(e->flags & FI_REMOTE_CQ_DATA && e->data == 7);
}

REPRODUCER(truncated_twice)
{
	int reports = 0;

	pair((struct wish){0});
	POST(fi_send(a.ep, out, MEDIUM, NULL, a.peer, tx));
	settle();
	POST(post_receive(in, MEDIUM / 2, 0, rx));
	settle();
	for (int i = 0; i < b.count; i++)
		reports += b.log[i].e.op_context == rx;
	EXPECT(reports == 1);
}

// Only the oversized message may suffer.
static void second_message(size_t len)
{
	pair((struct wish){0});
	POST(post_receive(in, len / 2, 0, rx));
	POST(post_receive(in + len, 8, 0, rx + 1));
	POST(fi_send(a.ep, out, len, NULL, a.peer, tx));
	POST(fi_send(a.ep, out, 8, NULL, a.peer, tx + 1));
	struct fi_cq_err_entry *sent = completion(&a, tx + 1), *received = completion(&b, rx + 1);
	EXPECT(sent && completion(&a, tx));
	EXPECT(sent->err || (received && !received->err && received->len == 8));
	EXPECT(in[len / 2] == 0);
	EXPECT(close_all(&b));
}

REPRODUCER(after_small_truncation) { second_message(8); }
REPRODUCER(after_medium_truncation) { second_message(MEDIUM); }

REPRODUCER(after_large_truncation)
{
	pair_apart(LARGE, 8);
	POST(post_receive(in, LARGE / 2, 0, rx));
	POST(post_receive(in + LARGE, 8, 0, rx + 1));
	while (b.count < 2)
		settle();
	EXPECT(completion(&b, rx + 1));
}
