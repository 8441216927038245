// A connection may end while messages that it brought are still unread: fi_endpoint(3).
#include "pair.h"

// More than rxm takes from its core provider in one call.
enum { MESSAGES = 48 };

// unread has a send messages, for which b has receives but makes no progress.
static void unread(void)
{
	b.awake = false;
	for (int i = 0; i < MESSAGES; i++) {
		POST(post_receive(in + i * SMALL, SMALL, 0, rx + i));
		POST(fi_send(a.ep, out, SMALL, NULL, a.peer, tx + i));
	}
	while (a.count < MESSAGES)
		progress();
}

REPRODUCER(close_with_message_unread)
{
	pair((struct wish){0});
	unread();
	EXPECT(close_all(&b));
}

// While rxm connects to c, it looks for the end of connections between batches of messages.
REPRODUCER(peer_leaves_message_unread)
{
	pair((struct wish){0});
	create(&c, (struct wish){.caps = FI_MSG});
	enable(&c);
	c.awake = false;
	(void)fi_send(b.ep, out, SMALL, NULL, insert(&b, &c), tx + MESSAGES); // -FI_EAGAIN, or pending
	unread();
	NEED(close_all(&a));
	settle();
	b.awake = true;
	settle();
	EXPECT(b.count >= MESSAGES);
}
