// Writes keep completing while both ends read their queues: fi_domain(3), "Progress models".
#include "pair.h"

#include <sys/time.h>
#include <unistd.h>

enum { CONNECTIONS = 40, BURSTS = 50, WRITES = 200, SPINS = 2000, PATIENCE_ROUNDS = 10 };

// burst lets the socket fill before b reads it.
static void burst(size_t size, uint64_t address, uint64_t key)
{
	b.awake = false;
	for (int i = 0; i < WRITES; i++) {
		if (!fi_write(a.ep, out, size, NULL, a.peer, address, key, tx + i))
			continue;
		b.awake = true; // a full queue may need it
		POST(fi_write(a.ep, out, size, NULL, a.peer, address, key, tx + i));
	}
	for (int i = 0; i < WRITES; i++)
		progress();
	b.awake = true;
	for (int i = 0; i < SPINS && a.count < WRITES; i++)
		progress();
	for (int i = 0; i < PATIENCE_ROUNDS && a.count < WRITES; i++)
		settle();
	EXPECT(a.count == WRITES);
	a.count = 0;
}

// The sizes vary, so that a full socket now and then ends inside a header.
REPRODUCER(stream_stops_at_split_header)
{
	setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
	// A new connection has a small window.
	for (int n = 0; n < CONNECTIONS; n++) {
		struct fid_mr *mr;

		alarm(60);
		pair((struct wish){.caps = FI_RMA});
		OK(fi_mr_reg(b.domain, in, MEDIUM, FI_REMOTE_WRITE, 0, 1, 0, &mr, NULL));
		uint64_t address = b.info->domain_attr->mr_mode & FI_MR_VIRT_ADDR ? (uintptr_t)in : 0;
		for (int i = 0; i < BURSTS; i++)
			burst(2048 + n * BURSTS + i, address, fi_mr_key(mr));
		NEED(!fi_close(&mr->fid) && close_all(&a) && close_all(&b));
	}
}
