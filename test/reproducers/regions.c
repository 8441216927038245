// Regions that come and go beside one that is in use: fi_mr(3), fi_domain(3).
#include "pair.h"

#include <sys/time.h>

enum { BURSTS = 600, WRITES = 500, CHURNS = 5000, OTHERS = 7 };

static void churn(void)
{
	struct fid_mr *others[OTHERS];

	for (int i = 0; i < OTHERS; i++)
		OK(fi_mr_reg(b.domain, in + LARGE, SMALL, FI_REMOTE_WRITE, 0, 2 + i, 0, others + i, NULL));
	for (int i = 0; i < OTHERS; i++)
		OK(fi_close(&others[i]->fid));
}

// The program has one thread. A provider's own thread must not trip over its calls.
REPRODUCER(write_beside_registration)
{
	struct fid_mr *mr;

	setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = 60}, NULL);
	pair((struct wish){.caps = FI_RMA, .serial = true});
	OK(fi_mr_reg(b.domain, in, SMALL, FI_REMOTE_WRITE, 0, 1, 0, &mr, NULL));
	uint64_t address = b.info->domain_attr->mr_mode & FI_MR_VIRT_ADDR ? (uintptr_t)in : 0;
	for (int burst = 0; burst < BURSTS; burst++) {
		for (int i = 0; i < WRITES; i++)
			POST(fi_write(a.ep, out, SMALL, NULL, a.peer, address, fi_mr_key(mr), tx + i));
		for (int i = 0; i < CHURNS; i++)
			churn();
		while (a.count < WRITES)
			progress();
		while (a.count)
			EXPECT(!a.log[--a.count].e.err);
	}
}
