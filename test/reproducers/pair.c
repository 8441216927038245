// reproduce PROVIDER NAME: exits 0 if the provider conforms, 2 if the reproducer
// cannot run, and 1 or by a signal if the bug shows.
#include "pair.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

enum { SETTLE_MS = 100, PATIENCE_SECONDS = 3, MOST_REPRODUCERS = 128 };

struct side a, b, c;
char out[HUGE], in[2 * HUGE];
struct fi_context2 tx[MOST_ENTRIES], rx[MOST_ENTRIES];

static const char *provider;
static struct { const char *name; void (*run)(void); } reproducers[MOST_REPRODUCERS];
static int enlisted;
// A hang in a greeting is not the bug that was asked for.
static volatile sig_atomic_t greeting;

void enlist(const char *name, void (*run)(void))
{
	NEED(enlisted < MOST_REPRODUCERS);
	reproducers[enlisted].name = name;
	reproducers[enlisted++].run = run;
}

static struct fi_info *find(struct wish wish)
{
	struct fi_info *hints = fi_allocinfo(), *info;
	bool local = !strcmp(provider, "shm") || !strcmp(provider, "psm3") || !strcmp(provider, "ucx") ||
		     !strcmp(provider, "lnx") || !strncmp(provider, "verbs", 5); // none takes loopback's address

	hints->caps = wish.caps;
	hints->mode = FI_CONTEXT | FI_CONTEXT2;
	hints->ep_attr->type = FI_EP_RDM;
	hints->tx_attr->msg_order = hints->rx_attr->msg_order = FI_ORDER_SAS | wish.order;
	hints->domain_attr->mr_mode = FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY;
	if (!strcmp(provider, "ucx"))
		hints->domain_attr->mr_mode |= FI_MR_RAW;
	hints->domain_attr->resource_mgmt = FI_RM_ENABLED;
	hints->domain_attr->threading = wish.serial ? FI_THREAD_DOMAIN : FI_THREAD_SAFE;
	// Only its progress thread signals the wait objects of sockets.
	hints->domain_attr->data_progress = wish.wait && !strcmp(provider, "sockets") ? FI_PROGRESS_AUTO : FI_PROGRESS_MANUAL;
	hints->fabric_attr->prov_name = strdup(provider);
	OK(fi_getinfo(FI_VERSION(1, 15), local ? NULL : "127.0.0.1", NULL, local ? 0 : FI_SOURCE, hints, &info));
	while (info && strcmp(info->fabric_attr->prov_name, provider))
		info = info->next;
	NEED(info);
	info->tx_attr->size = info->rx_attr->size = info->tx_attr->size < 1024 ? info->tx_attr->size : 1024;
	info->tx_attr->op_flags = info->rx_attr->op_flags = 0;
	return info;
}

void create(struct side *s, struct wish wish)
{
	struct fi_cq_attr cq = {.size = wish.cq_size ? wish.cq_size : MOST_ENTRIES, .format = FI_CQ_FORMAT_TAGGED, .wait_obj = wish.wait};
	struct fi_av_attr av = {.type = FI_AV_TABLE, .count = 8};

	s->wish = wish;
	s->info = find(wish);
	OK(fi_fabric(s->info->fabric_attr, &s->fabric, NULL));
	OK(fi_domain(s->fabric, s->info, &s->domain, NULL));
	OK(fi_cq_open(s->domain, &cq, &s->cq, NULL));
	OK(fi_av_open(s->domain, &av, &s->av, NULL));
	OK(fi_endpoint(s->domain, s->info, &s->ep, NULL));
}

void enable(struct side *s)
{
	OK(fi_ep_bind(s->ep, &s->av->fid, 0));
	OK(fi_ep_bind(s->ep, &s->cq->fid, FI_SEND | FI_RECV | s->wish.bind_flags));
	OK(fi_enable(s->ep));
	s->awake = true;
}

void reopen(struct side *s)
{
	OK(fi_endpoint(s->domain, s->info, &s->ep, NULL));
	enable(s);
}

bool close_all(struct side *s)
{
	s->awake = false;
	return !fi_close(&s->ep->fid) && !fi_close(&s->av->fid) && !fi_close(&s->cq->fid) && !fi_close(&s->domain->fid);
}

fi_addr_t insert(struct side *s, struct side *peer)
{
	char name[2048] = {0};
	size_t len = sizeof name;
	fi_addr_t addr;

	OK(fi_getname(&peer->ep->fid, name, &len));
	NEED(fi_av_insert(s->av, name, 1, &addr, 0, NULL) == 1);
	return addr;
}

ssize_t post_receive(void *buf, size_t len, uint64_t flags, void *context)
{
	struct iovec iov = {buf, len};
	struct fi_msg msg = {.msg_iov = &iov, .iov_count = 1, .addr = FI_ADDR_UNSPEC, .context = context};

	return fi_recvmsg(b.ep, &msg, flags);
}

void greet(struct side *from, struct side *to)
{
	static struct fi_context2 sent, received;
	struct iovec iov = {out, 1};
	struct fi_msg msg = {.msg_iov = &iov, .iov_count = 1, .addr = FI_ADDR_UNSPEC, .context = &received};

	greeting = true;
	POST(fi_recvmsg(to->ep, &msg, FI_COMPLETION));
	msg.addr = from->peer;
	msg.context = &sent;
	POST(fi_sendmsg(from->ep, &msg, FI_COMPLETION));
	while (!from->count || !to->count)
		progress();
	from->count = to->count = greeting = 0;
}

void pair(struct wish wish)
{
	wish.caps |= FI_MSG;
	create(&a, wish);
	create(&b, wish);
	enable(&a);
	enable(&b);
	a.peer = insert(&a, &b);
	b.peer = insert(&b, &a);
	greet(&a, &b);
}

static void meet(struct side *s, int socket)
{
	char name[256] = {0};
	size_t len = sizeof name;

	create(s, (struct wish){.caps = FI_MSG});
	enable(s);
	OK(fi_getname(&s->ep->fid, name, &len));
	NEED(write(socket, name, sizeof name) > 0 && read(socket, name, sizeof name) > 0);
	NEED(fi_av_insert(s->av, name, 1, &s->peer, 0, NULL) == 1);
}

void pair_apart(size_t first, size_t second)
{
	int sockets[2];

	OK(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, sockets));
	if (fork()) {
		meet(&b, sockets[0]);
		return;
	}
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	alarm(20 * PATIENCE_SECONDS);
	meet(&a, sockets[1]);
	POST(fi_recv(a.ep, in, SMALL, NULL, FI_ADDR_UNSPEC, rx));
	POST(fi_send(a.ep, out, first, NULL, a.peer, tx));
	POST(fi_send(a.ep, out, second, NULL, a.peer, tx + 1));
	for (;;)
		settle();
}

fi_addr_t join(struct wish wish)
{
	wish.caps |= FI_MSG;
	create(&c, wish);
	enable(&c);
	c.peer = insert(&c, &b);
	fi_addr_t addr = insert(&b, &c);
	greet(&c, &b);
	return addr;
}

static void read_queue(struct side *s)
{
	if (!s->awake || s->count == MOST_ENTRIES)
		return;
	struct entry *next = memset(&s->log[s->count], 0, sizeof *next);
	next->source = 12345; // no address of ours, so it shows if none is stored
	ssize_t n = fi_cq_readfrom(s->cq, &next->e, 1, &next->source);
	if (n == -FI_EAVAIL)
		n = fi_cq_readerr(s->cq, &next->e, 0);
	s->count += n == 1;
}

void progress(void)
{
	read_queue(&a);
	read_queue(&b);
	read_queue(&c);
}

void settle(void)
{
	// Counting pauses, not time, keeps this long enough on a busy machine.
	for (int ms = 0; ms < SETTLE_MS; ms++) {
		for (int i = 0; i < 50; i++)
			progress();
		nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
	}
}

struct fi_cq_err_entry *completion(struct side *s, void *context)
{
	settle();
	for (int i = s->count; i-- > 0;)
		if (s->log[i].e.op_context == context)
			return &s->log[i].e;
	return NULL;
}

static void give_up(int signal)
{
	static const char text[] = "hangs\n";

	(void)signal;
	if (write(STDOUT_FILENO, text, sizeof text - 1) < 0 || greeting)
		_exit(CANNOT_RUN);
	raise(SIGTERM); // on which shm removes its files
}

// watch ends a loop by the processor time that it takes, and a sleep by the clock.
// PATIENCE gives an emulated machine more seconds.
static void watch(void)
{
	int seconds = getenv("PATIENCE") ? atoi(getenv("PATIENCE")) : PATIENCE_SECONDS;

	NEED(seconds > 0 && seconds <= 3600);
	signal(SIGPROF, give_up);
	signal(SIGALRM, give_up);
	setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = seconds}, NULL);
	alarm(20 * seconds);
}

int main(int argc, char **argv)
{
	for (int i = 0; argc == 3 && i < enlisted; i++) {
		if (strcmp(reproducers[i].name, argv[2]))
			continue;
		provider = argv[1];
		for (size_t n = 0; n < sizeof out; n++)
			out[n] = (char)(n % 251 + 1);
		watch();
		reproducers[i].run();
		END(CONFORMS, "conforms");
	}
	puts("usage: reproduce PROVIDER NAME, where NAME is one of");
	for (int i = 0; i < enlisted; i++)
		printf("  %s\n", reproducers[i].name);
	return CANNOT_RUN;
}
