// Bugs that the soak meets, as peers come and go.
#include "pair.h"

// The kernel soon gives a closed endpoint's port to another. b does all that it
// can to forget the first, and the second's message must arrive.
REPRODUCER(send_from_reused_address)
{
	char name[256];
	size_t len = sizeof name;

	pair((struct wish){0});
	settle();
	OK(fi_getname(&a.ep->fid, name, &len));
	NEED(close_all(&a));
	settle();
	OK(fi_av_remove(b.av, &b.peer, 1, 0));

	create(&c, a.wish);
	enable(&c); // see close_unbound
	OK(fi_close(&c.ep->fid));
	NEED(c.info->src_addrlen == len);
	memcpy(c.info->src_addr, name, len);
	reopen(&c);
	c.peer = insert(&c, &b);
	insert(&b, &c);
	POST(post_receive(in, SMALL, 0, rx));
	POST(fi_send(c.ep, out, SMALL, NULL, c.peer, tx));
	struct fi_cq_err_entry *sent = completion(&c, tx);
	NEED(sent && !sent->err);
	EXPECT(completion(&b, rx));
}

static int shared_mappings(void)
{
	char line[512];
	int count = 0;
	FILE *maps = fopen("/proc/self/maps", "r");

	NEED(maps);
	while (fgets(line, sizeof line, maps))
		count += strstr(line, "/dev/shm/") != NULL;
	fclose(maps);
	return count;
}

// fi_av(3): fi_av_remove releases the resources of an address.
REPRODUCER(removed_peer_stays_mapped)
{
	pair_apart(SMALL, SMALL);
	POST(post_receive(in, SMALL, 0, rx));
	POST(post_receive(in, SMALL, 0, rx + 1));
	while (b.count < 2)
		settle();
	int before = shared_mappings();
	OK(fi_av_remove(b.av, &b.peer, 1, 0));
	EXPECT(shared_mappings() < before);
}
