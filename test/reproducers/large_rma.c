// RMA of more than one packet: fi_rma(3), fi_cq(3).
#include "pair.h"

#include <malloc.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

// More packets of psm3's than its queue of replies holds, and fewer than that of requests.
enum { MANY_PACKETS = 600 * 960, LATE_SECONDS = 3 };

static uint64_t address, key;

static void expose(struct side *s, void *memory, size_t len)
{
	struct fid_mr *mr;

	OK(fi_mr_reg(s->domain, memory, len, FI_REMOTE_READ | FI_REMOTE_WRITE, 0, 1, 0, &mr, NULL));
	address = s->info->domain_attr->mr_mode & FI_MR_VIRT_ADDR ? (uintptr_t)memory : 0;
	key = fi_mr_key(mr);
}

REPRODUCER(gathered_write_misplaced)
{
	struct iovec iov[] = {{out, MEDIUM}, {out + MEDIUM, MEDIUM}};

	pair((struct wish){.caps = FI_RMA});
	expose(&b, in, LARGE);
	POST(fi_writev(a.ep, iov, NULL, 2, a.peer, address, key, tx));
	NEED(completion(&a, tx));
	EXPECT(!memcmp(in, out, 2 * MEDIUM));
}

static void swap(int socket, void *bytes, size_t len)
{
	NEED(write(socket, bytes, len) > 0 && read(socket, bytes, len) > 0);
}

static pid_t reader;

// split forks a reader, which has a, and connects it to b. The caller returns once the reader has stopped itself.
static void split(void)
{
	int sockets[2];
	struct { char name[256]; uint64_t address, key; } card = {0};
	size_t len = sizeof card.name;

	OK(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, sockets));
	NEED((reader = fork()) >= 0);
	struct side *s = reader ? &b : &a;
	if (!reader)
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	create(s, (struct wish){.caps = FI_MSG | FI_RMA});
	enable(s);
	expose(s, out, MANY_PACKETS);
	card.address = address, card.key = key;
	OK(fi_getname(&s->ep->fid, card.name, &len));
	swap(sockets[!reader], &card, sizeof card);
	NEED(fi_av_insert(s->av, card.name, 1, &s->peer, 0, NULL) == 1);
	POST(reader ? fi_recv(b.ep, in, SMALL, NULL, FI_ADDR_UNSPEC, rx) : fi_send(a.ep, out, 1, NULL, a.peer, tx + 1));
	while (!s->count)
		progress();
	swap(sockets[!reader], &len, sizeof len);
	address = card.address, key = card.key;
	if (reader)
		NEED(waitpid(reader, NULL, WUNTRACED) == reader);
}

// begin_read leaves the reader stopped while b owes it a read. Once continued, it ends with its verdict on the bytes.
static void begin_read(void)
{
	split();
	if (reader)
		return;
	POST(fi_read(a.ep, in, MANY_PACKETS, NULL, a.peer, address, key, tx));
	raise(SIGSTOP);
	while (a.count < 2)
		settle();
	EXPECT(a.log[1].e.err || !memcmp(in, out, MANY_PACKETS));
	exit(CONFORMS);
}

// fi_cq_read does not block, whatever a peer does.
REPRODUCER(read_of_absent_peer_blocks)
{
	begin_read();
	alarm(10);
	settle();
}

static void continue_reader(int signal)
{
	(void)signal;
	kill(reader, SIGCONT);
}

REPRODUCER(late_read_has_holes)
{
	int status;

	begin_read();
	setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = 5 * LATE_SECONDS}, NULL);
	signal(SIGALRM, continue_reader);
	alarm(LATE_SECONDS);
	while (!waitpid(reader, &status, WNOHANG))
		progress();
	NEED(WIFEXITED(status));
	if (WEXITSTATUS(status))
		exit(WEXITSTATUS(status));
}

// An endpoint may close while a peer's request is on its way.
REPRODUCER(close_with_request_arriving)
{
	mallopt(M_PERTURB, 0x5a); // so that freed memory does not go on working by chance
	split();
	if (!reader) {
		POST(fi_read(a.ep, in, SMALL, NULL, a.peer, address, key, tx));
		raise(SIGSTOP);
		exit(CONFORMS);
	}
	fi_close(&b.ep->fid);
}
