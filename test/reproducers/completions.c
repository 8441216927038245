// What a completion says: fi_cq(3), fi_msg(3), fi_tagged(3).
#include "pair.h"

REPRODUCER(data_of_unexpected_message)
{
	pair((struct wish){0});
	POST(fi_senddata(a.ep, out, SMALL, NULL, 7, a.peer, tx));
	settle();
	POST(post_receive(in, SMALL, 0, rx));
	struct fi_cq_err_entry *e = completion(&b, rx);
	EXPECT(e && e->flags & FI_REMOTE_CQ_DATA && e->data == 7);
}

static fi_addr_t source_of_message(struct side *from)
{
	POST(post_receive(in, SMALL, 0, rx));
	POST(fi_send(from->ep, out, SMALL, NULL, from->peer, tx));
	NEED(completion(&b, rx));
	return b.log[0].source;
}

REPRODUCER(source_without_capability)
{
	pair((struct wish){0});
	fi_addr_t source = source_of_message(&a);
	EXPECT(source == FI_ADDR_NOTAVAIL || source == b.peer);
}

REPRODUCER(source_of_second_sender)
{
	pair((struct wish){.caps = FI_SOURCE});
	fi_addr_t second = join(a.wish);
	EXPECT(source_of_message(&c) == second);
}

REPRODUCER(source_of_stranger)
{
	pair((struct wish){.caps = FI_SOURCE});
	create(&c, a.wish);
	enable(&c);
	c.peer = insert(&c, &b);
	EXPECT(source_of_message(&c) != b.peer);
}

REPRODUCER(selective_send)
{
	pair((struct wish){.bind_flags = FI_SELECTIVE_COMPLETION});
	POST(post_receive(in, SMALL, FI_COMPLETION, rx));
	POST(fi_send(a.ep, out, SMALL, NULL, a.peer, tx));
	NEED(completion(&b, rx));
	EXPECT(a.count == 0);
}

REPRODUCER(directed_receive)
{
	pair((struct wish){.caps = FI_DIRECTED_RECV});
	fi_addr_t second = join(a.wish);
	POST(fi_recv(b.ep, in, SMALL, NULL, second, rx));
	POST(fi_send(a.ep, out, SMALL, NULL, a.peer, tx));
	EXPECT(!completion(&b, rx));
}

REPRODUCER(inject_flag_context)
{
	pair((struct wish){0});
	struct iovec iov = {out, 8};
	struct fi_msg msg = {.msg_iov = &iov, .iov_count = 1, .addr = a.peer, .context = tx};
	POST(post_receive(in, SMALL, 0, rx));
	POST(fi_sendmsg(a.ep, &msg, FI_INJECT));
	EXPECT(completion(&a, tx));
}

static struct fi_cq_err_entry *peek(uint64_t flags, size_t len, void *context)
{
	struct iovec iov = {in, len};
	struct fi_msg_tagged msg = {.msg_iov = &iov, .iov_count = len > 0, .addr = FI_ADDR_UNSPEC, .tag = 1, .context = context};

	b.count = 0;
	POST(fi_trecvmsg(b.ep, &msg, flags));
	struct fi_cq_err_entry *e = completion(&b, context);
	EXPECT(e);
	return e;
}

static void send_unexpected(size_t len)
{
	a.count = 0;
	POST(fi_tsend(a.ep, out, len, NULL, a.peer, 1, tx));
	settle();
}

REPRODUCER(peek_for_nothing)
{
	pair((struct wish){.caps = FI_TAGGED});
	EXPECT(peek(FI_PEEK, 0, rx)->err == FI_ENOMSG);
}

REPRODUCER(peek_and_claim)
{
	pair((struct wish){.caps = FI_TAGGED});
	for (size_t len = SMALL; len; len = len == SMALL ? MEDIUM : 0) {
		send_unexpected(len);
		EXPECT(peek(FI_PEEK | FI_CLAIM, 0, rx)->err == 0);
		EXPECT(peek(FI_PEEK, 0, rx + 1)->err == FI_ENOMSG);
		EXPECT(peek(FI_CLAIM, len + 1, rx)->err == 0 && !memcmp(in, out, len));
	}
}

REPRODUCER(peek_and_discard)
{
	pair((struct wish){.caps = FI_TAGGED});
	for (size_t len = MEDIUM; len; len = len == MEDIUM ? LARGE : 0) {
		send_unexpected(len);
		EXPECT(peek(FI_PEEK | FI_DISCARD, 0, rx)->err == 0);
		EXPECT(completion(&a, tx));
		EXPECT(peek(FI_PEEK, 0, rx + 1)->err == FI_ENOMSG);
	}
}
