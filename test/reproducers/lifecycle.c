// Calls at legal points in an object's life: fi_endpoint(3), fi_av(3), fi_cq(3).
#include "pair.h"

#include <sys/wait.h>
#include <unistd.h>

// Success and an error code are both right; a crash is not.
REPRODUCER(setopt_before_enable)
{
	size_t value = 256;

	create(&a, (struct wish){.caps = FI_MSG});
	fi_setopt(&a.ep->fid, FI_OPT_ENDPOINT, FI_OPT_MIN_MULTI_RECV, &value, sizeof value);
}

REPRODUCER(getopt_before_enable)
{
	size_t value, size = sizeof value;

	create(&a, (struct wish){.caps = FI_MSG});
	fi_getopt(&a.ep->fid, FI_OPT_ENDPOINT, FI_OPT_CM_DATA_SIZE, &value, &size);
	fi_getopt(&a.ep->fid, FI_OPT_ENDPOINT, FI_OPT_MIN_MULTI_RECV, &value, &size);
}

REPRODUCER(insert_before_enable)
{
	create(&b, (struct wish){.caps = FI_MSG});
	enable(&b);
	create(&a, b.wish);
	OK(fi_ep_bind(a.ep, &a.av->fid, 0));
	insert(&a, &b);
}

REPRODUCER(remove_unused_address)
{
	create(&a, (struct wish){.caps = FI_MSG});
	create(&b, a.wish);
	enable(&a);
	enable(&b);
	a.peer = insert(&a, &b);
	EXPECT(fi_av_remove(a.av, &a.peer, 1, 0) == 0);
}

REPRODUCER(close_with_receive)
{
	pair((struct wish){0});
	struct fid_ep *first = b.ep;
	POST(post_receive(in, SMALL, 0, rx));
	reopen(&b); // the queue may be read only while it has an endpoint
	OK(fi_close(&first->fid));
	EXPECT(!completion(&b, rx));
}

REPRODUCER(close_with_large_send)
{
	pair((struct wish){.caps = FI_TAGGED});
	POST(fi_tsend(a.ep, out, LARGE, NULL, a.peer, 1, tx));
	settle();
	EXPECT(close_all(&a));
}

REPRODUCER(close_busy_cq)
{
	pair((struct wish){0});
	EXPECT(fi_close(&b.cq->fid) == -FI_EBUSY);
	EXPECT(close_all(&b));
}

REPRODUCER(close_busy_av)
{
	pair_apart(8, 8);
	POST(post_receive(in, 8, 0, rx));
	while (!b.count)
		settle();
	EXPECT(fi_close(&b.av->fid) == -FI_EBUSY);
	POST(fi_send(b.ep, out, 8, NULL, b.peer, tx));
	EXPECT(completion(&b, tx));
}

REPRODUCER(close_unbound)
{
	create(&a, (struct wish){.caps = FI_MSG});
	EXPECT(fi_close(&a.ep->fid) == 0);
}

REPRODUCER(close_after_delivery)
{
	pair((struct wish){.caps = FI_TAGGED});
	struct iovec iov = {out, SMALL};
	struct fi_msg_tagged msg = {.msg_iov = &iov, .iov_count = 1, .addr = a.peer, .tag = 1, .context = tx};
	POST(fi_tsendmsg(a.ep, &msg, FI_DELIVERY_COMPLETE));
	if (completion(&a, tx)) {
		OK(fi_close(&a.ep->fid));
		a.awake = false;
		settle();
	}
	POST(fi_trecv(b.ep, in, SMALL, NULL, FI_ADDR_UNSPEC, 1, 0, rx));
	EXPECT(completion(&b, rx));
}

// The receiver must be another process: within one, shm maps no peer's region.
REPRODUCER(insert_after_remove)
{
	int there[2], back[2], status;
	char names[2][256] = {0}, own[256] = {0};
	size_t len = sizeof own;

	OK(pipe(there) || pipe(back));
	pid_t sender = fork();
	if (sender == 0) {
		alarm(20);
		create(&a, (struct wish){.caps = FI_MSG});
		enable(&a);
		OK(fi_getname(&a.ep->fid, own, &len));
		NEED(write(back[1], own, sizeof own) > 0 && read(there[0], names, sizeof names) > 0);
		for (int i = 0; i < 2; i++) {
			NEED(fi_av_insert(a.av, names[i], 1, &a.peer, 0, NULL) == 1);
			struct fi_msg msg = {.msg_iov = &(struct iovec){out, 8}, .iov_count = 1, .addr = a.peer, .context = tx + i};
			POST(fi_sendmsg(a.ep, &msg, i ? FI_DELIVERY_COMPLETE : 0));
			NEED(completion(&a, tx + i));
			if (i == 0)
				OK(fi_av_remove(a.av, &a.peer, 1, 0));
		}
		_exit(!close_all(&a));
	}
	NEED(read(back[0], own, sizeof own) > 0);
	for (int i = 0; i < 2; i++) {
		struct side *s = i ? &c : &b;
		create(s, (struct wish){.caps = FI_MSG});
		enable(s);
		len = sizeof names[i];
		OK(fi_getname(&s->ep->fid, names[i], &len));
		POST(fi_recv(s->ep, in, 8, NULL, FI_ADDR_UNSPEC, rx + i));
	}
	NEED(fi_av_insert(b.av, own, 1, &b.peer, 0, NULL) == 1 && write(there[1], names, sizeof names) > 0);
	while (waitpid(sender, &status, WNOHANG) == 0)
		settle();
	NEED(status == 0);
	EXPECT(completion(&c, rx + 1));
}

// The kernel soon gives a closed endpoint's port to another. b does all that it
// can to forget the first, and the second's message must arrive.
REPRODUCER(send_from_reused_address)
{
	char name[256];
	size_t len = sizeof name;

	pair((struct wish){0});
	settle();
	OK(fi_getname(&a.ep->fid, name, &len));
	NEED(close_all(&a));
	settle();
	OK(fi_av_remove(b.av, &b.peer, 1, 0));

	create(&c, a.wish);
	enable(&c); // see close_unbound
	OK(fi_close(&c.ep->fid));
	NEED(c.info->src_addrlen == len);
	memcpy(c.info->src_addr, name, len);
	reopen(&c);
	c.peer = insert(&c, &b);
	insert(&b, &c);
	POST(post_receive(in, SMALL, 0, rx));
	POST(fi_send(c.ep, out, SMALL, NULL, c.peer, tx));
	struct fi_cq_err_entry *sent = completion(&c, tx);
	NEED(sent && !sent->err);
	EXPECT(completion(&b, rx));
}
