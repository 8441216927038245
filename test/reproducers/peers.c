// A server outlives its clients: the death of one must not stop traffic with
// the others, and a new endpoint may take a dead one's name (fi_cm(3)).
#include "pair.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NAME = 256, PATIENCE_ROUNDS = 20, NEWCOMERS = 8 };

// A client is a process. It is made before b, so that it inherits nothing of the provider.
struct client {
	pid_t pid;
	int socket;
	char name[NAME];
};

struct orders {
	char server[NAME], own[NAME];
};

// play sends one message to the server, and then does what the reproducer wants.
static void play(int socket, void (*then)(void))
{
	struct orders orders;
	size_t len = NAME;

	prctl(PR_SET_PDEATHSIG, SIGTERM);
	alarm(60);
	NEED(read(socket, &orders, sizeof orders) == sizeof orders);
	create(&a, (struct wish){.caps = FI_MSG});
	if (orders.own[0])
		OK(fi_setname(&a.ep->fid, orders.own, strlen(orders.own) + 1));
	enable(&a);
	OK(fi_getname(&a.ep->fid, orders.own, &len));
	NEED(fi_av_insert(a.av, orders.server, 1, &a.peer, 0, NULL) == 1 && write(socket, orders.own, NAME) == NAME);
	POST(fi_send(a.ep, out, 8, NULL, a.peer, tx));
	then();
}

static struct client spawn(void (*then)(void))
{
	int sockets[2];

	OK(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, sockets));
	pid_t pid = fork();
	NEED(pid >= 0);
	if (pid == 0)
		play(sockets[1], then);
	close(sockets[1]);
	return (struct client){.pid = pid, .socket = sockets[0]};
}

static void serve(void)
{
	create(&b, (struct wish){.caps = FI_MSG});
	enable(&b);
}

static bool completes(void *context)
{
	for (int i = 0; i < PATIENCE_ROUNDS; i++) {
		struct fi_cq_err_entry *e = completion(&b, context);
		if (e)
			return !e->err;
	}
	return false;
}

// arrives starts a client, under its name if it has one, and waits for its message.
static bool arrives(struct client *client, void *context)
{
	struct orders orders = {0};
	size_t len = NAME;

	OK(fi_getname(&b.ep->fid, orders.server, &len));
	memcpy(orders.own, client->name, NAME);
	NEED(write(client->socket, &orders, sizeof orders) > 0 && read(client->socket, client->name, NAME) == NAME);
	POST(post_receive(in, SMALL, 0, context));
	return completes(context);
}

static fi_addr_t address_of(struct client *client)
{
	fi_addr_t addr;

	NEED(fi_av_insert(b.av, client->name, 1, &addr, 0, NULL) == 1);
	return addr;
}

// bury waits for a client's end, and removes the file that shm then leaves.
static void bury(struct client *client)
{
	const char *region = strstr(client->name, "://");

	NEED(waitpid(client->pid, NULL, 0) == client->pid);
	if (region)
		shm_unlink(region + 3);
}

// rest stays out of the provider, so that a kill finds no lock held.
static void rest(void)
{
	while (!completion(&a, tx))
		;
	for (;;)
		pause();
}

static void receive(void)
{
	POST(fi_recv(a.ep, in, LARGE, NULL, FI_ADDR_UNSPEC, rx));
	for (;;)
		settle();
}

// fault dies where the provider first reads the message, as a kill at that moment would have it.
static void fault(void)
{
	void *unreadable = mmap(NULL, SMALL, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	while (!completion(&a, tx))
		;
	prctl(PR_SET_DUMPABLE, 0);
	signal(SIGSEGV, SIG_DFL);
	POST(fi_send(a.ep, unreadable, SMALL, NULL, a.peer, tx + 1));
	_exit(0);
}

REPRODUCER(return_under_same_name)
{
	struct client first = spawn(rest), second = spawn(rest);

	serve();
	NEED(arrives(&first, rx));
	address_of(&first);
	settle();
	OK(kill(first.pid, SIGKILL));
	bury(&first);
	memcpy(second.name, first.name, NAME);
	alarm(10); // a deadlock takes no processor time
	EXPECT(arrives(&second, rx + 1));
}

REPRODUCER(send_behind_dead_peer)
{
	struct client dead = spawn(rest), alive = spawn(receive);

	serve();
	NEED(arrives(&dead, rx) && arrives(&alive, rx + 1));
	fi_addr_t to_dead = address_of(&dead), to_alive = address_of(&alive);
	OK(kill(dead.pid, SIGKILL));
	bury(&dead);
	(void)fi_send(b.ep, out, LARGE, NULL, to_dead, tx); // it may fail, or never complete
	POST(fi_send(b.ep, out, LARGE, NULL, to_alive, tx + 1));
	EXPECT(completes(tx + 1));
}

REPRODUCER(sender_dies_in_send)
{
	struct client dying = spawn(fault), next = spawn(rest);

	serve();
	NEED(arrives(&dying, rx));
	bury(&dying);
	EXPECT(arrives(&next, rx + 1));
}

static atomic_bool arrived;

static void *insert_and_remove(void *name)
{
	fi_addr_t addr;

	while (!arrived)
		if (fi_av_insert(b.av, name, 1, &addr, 0, NULL) == 1)
			OK(fi_av_remove(b.av, &addr, 1, 0));
	return NULL;
}

// FI_THREAD_SAFE lets one thread insert an address while another reads the queue (fi_domain(3)).
REPRODUCER(insert_while_clients_arrive)
{
	struct client clients[NEWCOMERS];
	pthread_t thread;

	for (int i = 0; i < NEWCOMERS; i++)
		clients[i] = spawn(rest);
	serve();
	NEED(arrives(clients, rx));
	// The thread spins, and a deadlock takes no processor time.
	setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
	OK(pthread_create(&thread, NULL, insert_and_remove, clients[0].name));
	for (int i = 1; i < NEWCOMERS; i++) {
		alarm(10);
		EXPECT(arrives(clients + i, rx + i));
	}
	arrived = true;
	OK(pthread_join(thread, NULL));
}
