// A peer that dies may fail operations, but not the process: fi_endpoint(3), fi_cq(3).
#include "pair.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROUNDS = 8 };

// card is what each side tells the other.
static struct {
	char name[2048];
	uint8_t raw[256];
	size_t raw_size;
	uint64_t address, key;
} card = {.raw_size = sizeof card.raw};

// outlive returns once a child, which has made that many writes to b, is dead.
// b has not yet seen the writes.
static void outlive(int writes)
{
	int sockets[2];
	pid_t child;
	struct fid_mr *mr;
	size_t len = sizeof card.name;

	OK(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, sockets));
	NEED((child = fork()) >= 0);
	struct side *s = child ? &b : &a;
	int socket = sockets[!child];
	if (!child)
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	create(s, (struct wish){.caps = FI_MSG | FI_RMA});
	enable(s);
	int mode = s->info->domain_attr->mr_mode;
	OK(fi_mr_reg(s->domain, in, LARGE, FI_REMOTE_WRITE | FI_REMOTE_READ, 0, 1, 0, &mr, NULL));
	if (mode & FI_MR_RAW)
		OK(fi_mr_raw_attr(mr, &card.address, card.raw, &card.raw_size, 0));
	else
		card.key = fi_mr_key(mr);
	card.address = mode & FI_MR_VIRT_ADDR ? (uintptr_t)in : 0;
	OK(fi_getname(&s->ep->fid, card.name, &len));
	NEED(write(socket, &card, sizeof card) > 0 && read(socket, &card, sizeof card) > 0);
	NEED(fi_av_insert(s->av, card.name, 1, &s->peer, 0, NULL) == 1);
	if (mode & FI_MR_RAW)
		OK(fi_mr_map_raw(s->domain, card.address, card.raw, card.raw_size, &card.key, 0));

	// A write and a message each way make the connections.
	POST(fi_recv(s->ep, in + LARGE, SMALL, NULL, FI_ADDR_UNSPEC, rx));
	POST(fi_write(s->ep, out, 1, NULL, s->peer, card.address, card.key, tx));
	POST(fi_send(s->ep, out, 1, NULL, s->peer, tx + 1));
	while (s->count < 3)
		progress();
	settle();
	NEED(write(socket, "", 1) > 0 && read(socket, &len, 1) > 0);
	if (child) {
		NEED(waitpid(child, NULL, 0) == child);
		return;
	}
	for (int i = 0; i < writes; i++)
		POST(fi_write(a.ep, out, SMALL, NULL, a.peer, card.address, card.key, tx + 2 + i));
	raise(SIGKILL);
}

REPRODUCER(send_to_dead_peer)
{
	outlive(0);
	for (int i = 0; i < ROUNDS; i++) {
		fi_send(b.ep, out, SMALL, NULL, b.peer, tx + 2 + i);
		settle();
	}
}

REPRODUCER(read_from_dead_peer)
{
	outlive(0);
	for (int i = 0; i < ROUNDS; i++) {
		fi_read(b.ep, in, SMALL, NULL, b.peer, card.address, card.key, tx + 2 + i);
		settle();
	}
}

REPRODUCER(write_from_dead_peer)
{
	outlive(ROUNDS);
	settle();
}
