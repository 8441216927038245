// Full queues, and waiting on empty ones: fi_domain(3), fi_cq(3), fi_poll(3).
#include "pair.h"

#include <poll.h>
#include <pthread.h>
#include <time.h>
#include <unistd.h>

REPRODUCER(sends_without_progress)
{
	int taken = 0;

	pair((struct wish){0});
	while (taken < 1500 && fi_send(a.ep, out, 8, NULL, a.peer, tx + taken) == 0)
		taken++;
	for (int i = 0; i < taken; i++, progress())
		POST(post_receive(in + 8 * i, 8, 0, rx + i));
	for (int before = -1; before < b.count; settle())
		before = b.count;
	EXPECT(b.count == taken);
}

REPRODUCER(receives_beyond_queue)
{
	ssize_t rc = 0;

	pair((struct wish){0});
	for (int i = 0; i < MOST_ENTRIES && rc == 0; i++)
		rc = post_receive(in, 8, 0, rx + i);
	EXPECT(rc == 0 || rc == -FI_EAGAIN);
}

REPRODUCER(cancels_into_small_queue)
{
	enum { RECEIVES = 64 };

	pair((struct wish){.cq_size = 8});
	int posted = 0;
	while (posted < RECEIVES && post_receive(in, 8, 0, rx + posted) == 0)
		posted++;
	for (int i = 0; i < posted; i++)
		while (fi_cancel((void *)b.ep, rx + i) == -FI_EAGAIN)
			progress();
	settle();
	EXPECT(b.count == posted);
}

static void *block(void *result)
{
	struct fi_cq_tagged_entry entry;

	*(ssize_t *)result = fi_cq_sread(b.cq, &entry, 1, NULL, -1);
	return NULL;
}

// blocked_until returns what fi_cq_sread does, once the other call has woken it.
static ssize_t blocked_until(bool cancel)
{
	pthread_t thread;
	ssize_t result;

	pair((struct wish){.wait = FI_WAIT_UNSPEC});
	POST(post_receive(in, 8, 0, rx));
	OK(pthread_create(&thread, NULL, block, &result));
	nanosleep(&(struct timespec){.tv_nsec = 200000000}, NULL);
	OK(cancel ? fi_cancel((void *)b.ep, rx) : fi_cq_signal(b.cq));
	alarm(5);
	OK(pthread_join(thread, NULL));
	return result;
}

REPRODUCER(sread_ended_by_signal) { EXPECT(blocked_until(false) == -FI_EAGAIN); }
REPRODUCER(sread_ended_by_error) { EXPECT(blocked_until(true) == -FI_EAVAIL); }

REPRODUCER(sread_ended_by_timeout)
{
	struct fi_cq_tagged_entry entry;

	pair((struct wish){.wait = FI_WAIT_UNSPEC});
	EXPECT(fi_cq_sread(b.cq, &entry, 1, NULL, 20) == -FI_EAGAIN);
}

REPRODUCER(idle_descriptor)
{
	struct pollfd fd = {.events = POLLIN};
	bool slept = false;

	pair((struct wish){.wait = FI_WAIT_FD});
	struct fid *queue = &b.cq->fid;
	OK(fi_control(queue, FI_GETWAIT, &fd.fd));
	for (int i = 0; i < 1000 && !slept; i++, progress())
		slept = fi_trywait(b.fabric, &queue, 1) == 0 && poll(&fd, 1, 50) == 0;
	EXPECT(slept);
}
