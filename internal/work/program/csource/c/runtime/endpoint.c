// Endpoints, from fi_getinfo to fi_close.

static struct fi_info *find(struct wish w)
{
	struct fi_info *hints = fi_allocinfo(), *info = NULL;
	hints->caps = w.caps;
	hints->mode = FI_CONTEXT | FI_CONTEXT2;
	hints->ep_attr->type = FI_EP_RDM;
	hints->tx_attr->msg_order = hints->rx_attr->msg_order = (w.unordered ? 0 : FI_ORDER_SAS) | w.order; // with efa
	hints->tx_attr->msg_order = hints->rx_attr->msg_order = FI_ORDER_SAS | w.order; // without efa
	hints->domain_attr->mr_mode = FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_ENDPOINT;
	hints->domain_attr->mr_mode |= FI_MR_RAW; // with ucx
	hints->domain_attr->resource_mgmt = FI_RM_ENABLED;
	hints->domain_attr->threading = FI_THREAD_DOMAIN;
	hints->domain_attr->data_progress = FI_PROGRESS_MANUAL;
	if (w.automatic) // with automatic
		hints->domain_attr->data_progress = FI_PROGRESS_AUTO; // with automatic
	if (w.wait) // with waiting_sockets
		hints->domain_attr->data_progress = FI_PROGRESS_AUTO; // with waiting_sockets
	hints->fabric_attr->prov_name = strdup(PROVIDER);
	hints->fabric_attr->name = strdup(FABRIC); // with FABRIC
	if (fi_getinfo(API, NULL, NULL, 0, hints, &info))
		return NULL;
	for (int any_format = 0; any_format < 2; any_format++)
		for (struct fi_info *i = info; i; i = i->next)
			if (!strcmp(i->fabric_attr->prov_name, PROVIDER) && (!*DEVICE || !strcmp(i->domain_attr->name, DEVICE)) &&
			    (any_format || i->addr_format == FI_SOCKADDR_IN))
				return i;
	return NULL;
}

// enrich adds whichever other capabilities the provider has.
static struct wish enrich(struct wish w)
{
	const uint64_t extras[] = {FI_MSG, FI_TAGGED, FI_RMA, FI_MULTI_RECV, FI_SOURCE, FI_DIRECTED_RECV};
	for (int i = 0; i < 6 && w.rich; i++) {
		struct wish more = w;
		more.caps |= extras[i];
		w = find(more) ? more : w;
	}
	return w;
}

static void open_domain(struct ep *e, struct wish w)
{
	struct fi_cq_attr cq = {.size = w.cq_size ? w.cq_size : 4096, .format = w.format ? w.format : FI_CQ_FORMAT_TAGGED, .wait_obj = w.wait};
	struct fi_av_attr av = {.count = w.peers ? w.peers : 8};
	w.unordered = !find((struct wish){.caps = w.caps}); // with efa
	w = enrich(w); // with rich
	w.order = find(w) ? w.order : 0; // with FI_ORDER_SAW
	e->info = find(w);
	if (!e->info)
		END(CANNOT_RUN, "fi_getinfo offers no such endpoint of %s on device \"%s\"", PROVIDER, DEVICE);
	e->info->tx_attr->size = e->info->tx_attr->size < 1024 ? e->info->tx_attr->size : 1024;
	e->info->rx_attr->size = e->info->rx_attr->size < 1024 ? e->info->rx_attr->size : 1024;
	if (w.queue_size && w.queue_size < e->info->tx_attr->size) // with queue_size
		e->info->tx_attr->size = w.queue_size; // with queue_size
	if (w.queue_size && w.queue_size < e->info->rx_attr->size) // with queue_size
		e->info->rx_attr->size = w.queue_size; // with queue_size
	e->info->tx_attr->op_flags = e->info->rx_attr->op_flags = w.default_flags; // with default_flags
	e->info->tx_attr->op_flags = e->info->rx_attr->op_flags = 0; // without default_flags
	if (w.wait == FI_WAIT_UNSPEC) // with FI_WAIT_UNSPEC
		e->info->domain_attr->threading = FI_THREAD_SAFE; // with FI_WAIT_UNSPEC
	if (w.local_mode) // with local_mode
		e->info->domain_attr->mr_mode |= FI_MR_LOCAL; // with local_mode
	av.type = e->info->domain_attr->av_type ? e->info->domain_attr->av_type : FI_AV_TABLE;
	NEED(fi_fabric(e->info->fabric_attr, &e->fabric, NULL));
	NEED(fi_domain(e->fabric, e->info, &e->domain, NULL));
	checked(fi_cq_open(e->domain, &cq, &e->cq, NULL), w.wait ? CANNOT_RUN : BROKEN, __LINE__, "fi_cq_open");
	OK(fi_av_open(e->domain, &av, &e->av, NULL));
}

static void borrow(struct ep *e, struct ep *other)
{
	e->info = other->info, e->fabric = other->fabric, e->domain = other->domain;
	e->cq = other->cq, e->av = other->av, e->addr = other->addr;
}

// endpoint makes one that is neither bound nor enabled.
static struct ep *endpoint(enum side side, struct wish w)
{
	struct ep *e = eps[endpoints] = shared(sizeof *e);
	fi_addr_t *addr = shared(ENDPOINTS * sizeof *addr);
	e->side = side, e->index = endpoints++;
	ON(e) {
		e->wish = w, e->addr = addr;
		if (w.beside) // with beside
			borrow(e, w.beside); // with beside
		else // with beside
		open_domain(e, w);
		for (int i = 0; i < 2 && w.counted; i++) // with counted
			NEED(fi_cntr_open(e->domain, &(struct fi_cntr_attr){0}, &e->counters[i], NULL)); // with counted
		OK(fi_endpoint(e->domain, e->info, &e->ep, NULL));
		if (!fi_eq_open(e->fabric, &(struct fi_eq_attr){.size = 64}, &e->eq, NULL) && fi_ep_bind(e->ep, &e->eq->fid, 0))
			fi_close(&e->eq->fid), e->eq = NULL;
	}
	return e;
}

static void bind_queues(struct ep *e)
{
	OK(fi_ep_bind(e->ep, &e->av->fid, 0));
	OK(fi_ep_bind(e->ep, &e->cq->fid, FI_SEND | FI_RECV | e->wish.bind_flags)); // with bind_flags
	OK(fi_ep_bind(e->ep, &e->cq->fid, FI_SEND | FI_RECV)); // without bind_flags
	if (e->wish.counted) { // with counted
		OK(fi_ep_bind(e->ep, &e->counters[0]->fid, FI_SEND | FI_WRITE | FI_READ)); // with counted
		OK(fi_ep_bind(e->ep, &e->counters[1]->fid, FI_RECV | (e->wish.caps & FI_RMA_EVENT ? FI_REMOTE_WRITE | FI_REMOTE_READ : 0))); // with counted
	} // with counted
}

static void enable(struct ep *e)
{
	OK(fi_enable(e->ep));
	e->namelen = sizeof e->name;
	OK(fi_getname(&e->ep->fid, e->name, &e->namelen));
	e->enabled = true;
}

static struct ep *enabled(struct ep *e)
{
	ON(e) bind_queues(e), enable(e);
	return e;
}

#define addr(e, peer) (e)->addr[(peer)->index]

static void insert(struct ep *e, struct ep *peer)
{
	if (OK(fi_av_insert(e->av, peer->name, 1, &addr(e, peer), 0, NULL)) != 1)
		END(BROKEN, "fi_av_insert inserts nothing");
}

// census objects to descriptors or shared mappings that have grown so many times in a row. /dev/zero is anonymous memory.
static void census(struct ep *e, int times)
{
	long held[2] = {0};
	char line[4352], rights[5];
	DIR *descriptors = opendir("/proc/self/fd");
	FILE *maps = fopen("/proc/self/maps", "r");
	if (!descriptors || !maps)
		END(CANNOT_RUN, "/proc/self cannot be read");
	while (readdir(descriptors))
		held[0]++;
	while (fgets(line, sizeof line, maps))
		held[1] += sscanf(line, "%*s %4s", rights) == 1 && rights[3] == 's' && !strstr(line, "/dev/zero");
	closedir(descriptors), fclose(maps);
	for (int i = 0; i < 2; i++) {
		e->rises[i] = e->censuses && held[i] > e->held[i] ? e->rises[i] + 1 : 0, e->held[i] = held[i];
		if (e->rises[i] >= times)
			END(BROKEN, "line %d: more %s, %d times in a row", all->line, i ? "shared mappings" : "descriptors", times);
	}
	e->censuses++;
}

static void deregister(struct buffer *b)
{
	if (b->mr)
		OK(fi_close(&b->mr->fid));
	b->mr = NULL;
}

static void close_endpoint(struct ep *e)
{
	for (struct buffer *b = last_buffer; b; b = b->earlier) // with bound_regions
		if (b->ep == e && e->info->domain_attr->mr_mode & FI_MR_ENDPOINT) // with bound_regions
			deregister(b); // with bound_regions
	if (e->ep)
		OK(fi_close(&e->ep->fid));
	if (e->eq)
		OK(fi_close(&e->eq->fid));
	e->ep = NULL, e->eq = NULL, e->enabled = false;
}

static void close_all(void)
{
	for (int i = 0; i < endpoints; i++)
		ON(eps[i]) close_endpoint(eps[i]);
	for (struct buffer *b = last_buffer; b; b = b->earlier) // with regions
		ON(b) deregister(b); // with regions
	for (int i = endpoints; i-- > 0;)
		if (!eps[i]->wish.beside) // with beside
		ON(eps[i]) {
			for (int c = 0; c < 2 && eps[i]->counters[c]; c++) // with counted
				OK(fi_close(&eps[i]->counters[c]->fid)); // with counted
			OK(fi_close(&eps[i]->av->fid));
			OK(fi_close(&eps[i]->cq->fid));
			OK(fi_close(&eps[i]->domain->fid));
			OK(fi_close(&eps[i]->fabric->fid));
		}
}

// OUTPUT makes a call that may write room bytes to out, and counts those that it writes beyond.
#define OUTPUT(room, call) do { \
	unsigned char out[8192]; \
	memset(out, BLANK, sizeof out); \
	all->size = room, all->value = all->spill = 0; \
	all->rc = call; \
	memcpy(&all->value, out, room < 8 ? room : 8); \
	for (size_t i = room; i < sizeof out; i++) \
		all->spill += out[i] != BLANK; \
} while (0)
