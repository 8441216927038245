#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "crash.h"

static int limited(int resource)
{
	struct rlimit limit;
	return !getrlimit(resource, &limit) && limit.rlim_cur != RLIM_INFINITY;
}

// Not through libc, whose calls a registration cache hooks and takes locks in.
static int can_map(int protection)
{
	enum { PROVIDER_POOL = 64 << 20 };
	long p = syscall(SYS_mmap, 0L, (long)PROVIDER_POOL, (long)protection, (long)(MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE), -1L, 0L);
	return p != -1 && !syscall(SYS_munmap, p, (long)PROVIDER_POOL);
}

static volatile sig_atomic_t file_too_large;

static void note_file_size(int number) { file_too_large = 1; }

// Go ignores SIGXFSZ, which is the only trace of a shared region that could not be sized.
void fabt_watch_file_size(void)
{
	sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = note_file_size, .sa_flags = SA_ONSTACK | SA_RESTART}, 0);
}

const char *fabt_out_of_resources(void)
{
	if (file_too_large)
		return "a file or shared region is over the limit on file size: raise ulimit -f";
	if (limited(RLIMIT_AS) && !can_map(PROT_NONE))
		return "the address space is used up: raise ulimit -v";
	if (limited(RLIMIT_DATA) && !can_map(PROT_READ | PROT_WRITE))
		return "the data size is used up: raise ulimit -d";
	return fabt_out_of_descriptors();
}

// A call that failed has closed the few descriptors that it did get.
const char *fabt_out_of_descriptors(void)
{
	enum { FEW = 4 };
	int fds[FEW], got = 0;
	while (got < FEW && (fds[got] = open("/", O_PATH | O_CLOEXEC)) >= 0)
		got++;
	int out = got < FEW && errno == EMFILE;
	while (got > 0)
		close(fds[--got]);
	return out ? "the descriptors are used up: raise the limit on open files (ulimit -n)" : 0;
}

const char *fabt_out_of_shared_memory(void)
{
	struct statfs shm;
	if (!statfs("/dev/shm", &shm) && shm.f_blocks && !shm.f_bavail)
		return "/dev/shm is full: free or enlarge it (a container's --shm-size)";
	return 0;
}
