// One operation through any of the data calls, for the conformance cases.
#ifndef FABT_REQUEST_H
#define FABT_REQUEST_H

#include "ops.h"

#define FABT_REQUEST_SEGMENTS 16

enum fabt_form { FABT_PLAIN, FABT_VECTOR, FABT_MESSAGE, FABT_DATA, FABT_INJECT, FABT_INJECT_DATA, FABT_FORMS };

struct fabt_request {
	struct fi_context2 context;
	uint32_t kind, form, locals, remotes;
	uint64_t flags, data, tag, ignore, peer;
	struct fabt_iov local[FABT_REQUEST_SEGMENTS];
	uintptr_t desc[FABT_REQUEST_SEGMENTS];
	struct fi_rma_iov remote[FABT_REQUEST_SEGMENTS];
};

ssize_t fabt_issue(struct fid_ep *ep, struct fabt_request *r, void *context);

#endif
