// Buffers: their bytes and their registrations.

// A piece of a buffer holds a pattern, from its byte "from" on. With times, it repeats, each time from one byte further.
struct piece { long offset, size, seed, from, times; const char *bytes; };

#define PIECES(...) (struct piece[]){__VA_ARGS__, {.size = 0}}

static void paint(char *to, const struct piece *p, const char *any)
{
	for (; p->size; p++)
		for (long i = 0; i < p->size * (p->times ? p->times : 1); i++) {
			uint32_t x = (uint32_t)(p->from + i / p->size + i % p->size + 1) * 2654435761u + (uint32_t)p->seed * 0x7feb352du;
			to[p->offset + i] = p->seed == ANY ? any[p->offset + i] : p->seed ? (char)((x ^ x >> 15) * 0x85ebca6bu >> 24) : (char)BLANK;
			to[p->offset + i] = p->bytes ? p->bytes[i] : to[p->offset + i]; // with bytes
		}
}

// holds is true if a buffer and its guards are blank but for the pieces.
static bool holds(struct buffer *b, const struct piece *pieces)
{
	ON(b) {
		char *right = memset(malloc(b->size + 2 * GUARD), BLANK, b->size + 2 * GUARD);
		paint(right + GUARD, pieces, b->at);
		all->value = !memcmp(right, b->at - GUARD, b->size + 2 * GUARD);
		free(right);
	}
	return all->value;
}

static void map(struct buffer *b, char *where)
{
	char *p = mmap(where, b->size + 2 * GUARD, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | (where ? MAP_FIXED : 0), -1, 0);
	if (p == MAP_FAILED)
		END(CANNOT_RUN, "out of memory");
	b->at = (char *)memset(p, BLANK, b->size + 2 * GUARD) + GUARD;
}

static void remap(struct buffer *b)
{
	munmap(b->at - GUARD, b->size + 2 * GUARD);
	map(b, b->at - GUARD);
}

// Memory for local use is left to the provider and its cache, unless FI_MR_LOCAL forbids that.
static int register_as(struct buffer *b, uint64_t access, uint64_t key)
{
	static uint64_t last_key;
	int mode = b->ep->info->domain_attr->mr_mode;
	mode |= b->ep->wish.described ? FI_MR_LOCAL : 0; // with described
	if (!key && !(access & (FI_REMOTE_READ | FI_REMOTE_WRITE)) && !(mode & FI_MR_LOCAL))
		return 0;
	int rc = fi_mr_reg(b->ep->domain, b->at, b->size, access, 0, key ? key : ++last_key, 0, &b->mr, NULL); // without lnx
	struct fi_mr_attr attr[4] = {{.mr_iov = &(struct iovec){b->at, b->size}, .iov_count = 1, .access = access, .requested_key = ++last_key}}; // with lnx
	int rc = fi_mr_regattr(b->ep->domain, attr, 0, &b->mr); // with lnx
	if (rc)
		return b->mr = NULL, rc;
	if (mode & FI_MR_ENDPOINT) // with bound_regions
		OK(fi_mr_bind(b->mr, &b->ep->ep->fid, 0)), OK(fi_mr_enable(b->mr)); // with bound_regions
	for (int i = 0; i < 16; i++)
		b->desc[i] = fi_mr_desc(b->mr);
	b->remote = mode & FI_MR_VIRT_ADDR ? (uintptr_t)b->at : 0, b->key = fi_mr_key(b->mr);
	b->raw_size = sizeof b->raw_key; // with ucx
	if (access & (FI_REMOTE_READ | FI_REMOTE_WRITE)) // with ucx
		OK(fi_mr_raw_attr(b->mr, &b->raw_base, b->raw_key, &b->raw_size, 0)); // with ucx
	return 0;
}

static uint64_t mapped_key(struct ep *e, struct buffer *b)
{
	uint64_t key;
	OK(fi_mr_map_raw(e->domain, b->raw_base, b->raw_key, b->raw_size, &key, 0));
	return key;
}

static struct buffer *buffer(struct ep *e, size_t size, uint64_t access)
{
	struct buffer *b = shared(sizeof *b);
	b->side = e->side, b->ep = e, b->size = size ? size : 1, b->earlier = last_buffer;
	ON(b) map(b, NULL), OK(register_as(b, access, 0)); // with regions
	ON(b) map(b, NULL), (void)access; // without regions
	return last_buffer = b;
}
