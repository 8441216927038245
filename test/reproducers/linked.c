// Tagged receives, which are all that lnx has: fi_tagged(3), fi_endpoint(3).
#include "pair.h"

enum { TAG = 7, PIECES = 4 };

REPRODUCER(cancel_tagged_receive)
{
	create(&b, (struct wish){.caps = FI_TAGGED});
	enable(&b);
	POST(fi_trecv(b.ep, in, SMALL, NULL, FI_ADDR_UNSPEC, TAG, 0, rx));
	fi_cancel(&b.ep->fid, rx);
	struct fi_cq_err_entry *e = completion(&b, rx);
	EXPECT(e && e->err == FI_ECANCELED);
}

REPRODUCER(scattered_tagged_receive)
{
	struct iovec all = {in, LARGE}, iov[PIECES];
	struct fi_mr_attr attr = {.mr_iov = &all, .iov_count = 1, .access = FI_RECV, .requested_key = 1};
	struct fid_mr *mr;
	void *desc[PIECES];

	create(&a, (struct wish){.caps = FI_TAGGED});
	create(&b, (struct wish){.caps = FI_TAGGED});
	enable(&a);
	enable(&b);
	a.peer = insert(&a, &b);
	b.peer = insert(&b, &a);
	NEED(b.info->rx_attr->iov_limit >= PIECES);
	OK(fi_mr_regattr(b.domain, &attr, 0, &mr));
	for (int i = 0; i < PIECES; i++) {
		iov[i] = (struct iovec){in + i * SMALL, SMALL};
		desc[i] = fi_mr_desc(mr);
	}
	POST(fi_trecvv(b.ep, iov, desc, PIECES, FI_ADDR_UNSPEC, TAG, 0, rx));
	POST(fi_tsend(a.ep, out, PIECES * SMALL, NULL, a.peer, TAG, tx));
	struct fi_cq_err_entry *e = completion(&b, rx);
	EXPECT(e && !e->err && !memcmp(in, out, PIECES * SMALL));
}
