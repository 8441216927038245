// RMA's completions and refusals: fi_cq(3), fi_domain(3), fi_mr(3).
#include "pair.h"

static struct fid_mr *mr;
static struct fi_rma_iov window;

// expose registers the first SMALL bytes of in.
static void expose(uint64_t order, uint64_t access)
{
	pair((struct wish){.caps = FI_RMA, .order = order});
	OK(fi_mr_reg(b.domain, in, SMALL, access, 0, 1, 0, &mr, NULL));
	window = (struct fi_rma_iov){b.info->domain_attr->mr_mode & FI_MR_VIRT_ADDR ? (uintptr_t)in : 0, SMALL, fi_mr_key(mr)};
}

// access returns the error code of one RMA, or -1 if it never completes.
static int access(bool write, struct fi_rma_iov where)
{
	struct iovec iov = {out, where.len};
	struct fi_msg_rma msg = {.msg_iov = &iov, .iov_count = 1, .addr = a.peer, .rma_iov = &where, .rma_iov_count = 1, .context = tx};
	ssize_t rc;

	a.count = 0;
	while ((rc = write ? fi_writemsg(a.ep, &msg, FI_DELIVERY_COMPLETE) : fi_readmsg(a.ep, &msg, 0)) == -FI_EAGAIN)
		progress();
	if (rc)
		return (int)-rc;
	struct fi_cq_err_entry *e = completion(&a, tx);
	return e ? abs(e->err) : -1;
}

static struct fi_cq_err_entry *write_data(void)
{
	expose(0, FI_REMOTE_WRITE);
	POST(fi_writedata(a.ep, out, 8, NULL, 7, a.peer, window.addr, window.key, tx));
	settle();
	EXPECT(b.count == 1);
	return &b.log[0].e;
}

REPRODUCER(write_data_flag_rma) { EXPECT(write_data()->flags & FI_RMA); }
REPRODUCER(write_data_flag_remote_write) { EXPECT(write_data()->flags & FI_REMOTE_WRITE); }

REPRODUCER(empty_read)
{
	expose(0, FI_REMOTE_READ);
	window.len = 0;
	EXPECT(access(false, window) == 0);
}

REPRODUCER(empty_write)
{
	expose(0, FI_REMOTE_WRITE);
	window.len = 0;
	EXPECT(access(true, window) == 0);
}

static struct fi_rma_iov bad_key(void) { return (struct fi_rma_iov){window.addr, SMALL, window.key ^ 0x5a5a}; }
static struct fi_rma_iov past_the_end(void) { return (struct fi_rma_iov){window.addr + 8, SMALL, window.key}; }

static struct fi_rma_iov closed_key(void)
{
	OK(fi_close(&mr->fid));
	return window;
}

static void refuse(bool write, uint64_t order, struct fi_rma_iov (*trespass)(void))
{
	expose(order, FI_REMOTE_READ | FI_REMOTE_WRITE);
	EXPECT(access(write, trespass()) > 0);
}

REPRODUCER(unordered_write_with_bad_key) { refuse(true, 0, bad_key); }
REPRODUCER(write_with_bad_key) { refuse(true, FI_ORDER_SAW, bad_key); }
REPRODUCER(read_with_bad_key) { refuse(false, FI_ORDER_SAW, bad_key); }
REPRODUCER(write_past_the_end) { refuse(true, FI_ORDER_SAW, past_the_end); }
REPRODUCER(read_past_the_end) { refuse(false, FI_ORDER_SAW, past_the_end); }
REPRODUCER(write_with_closed_key) { refuse(true, FI_ORDER_SAW, closed_key); }
REPRODUCER(read_with_closed_key) { refuse(false, FI_ORDER_SAW, closed_key); }

REPRODUCER(write_without_access)
{
	expose(FI_ORDER_SAW, FI_REMOTE_READ);
	EXPECT(access(true, window) > 0);
}

// The endpoint may need enabling again, and may report a few errors first.
static void carry_on(bool write)
{
	int code = 1;

	expose(FI_ORDER_SAW, FI_REMOTE_READ | FI_REMOTE_WRITE);
	access(write, bad_key());
	for (int attempt = 0; attempt < 5 && (code = access(write, window)) > 0; attempt++)
		if (code == FI_EOPBADSTATE)
			fi_enable(a.ep);
	EXPECT(code == 0);
}

REPRODUCER(write_after_refusal) { carry_on(true); }
REPRODUCER(read_after_refusal) { carry_on(false); }
