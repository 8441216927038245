// The story, and the processes that run it.

/* ROUTINES */

// ROUTINE runs a check that opens objects of its own.
#define ROUTINE(name, variant) ON(&(struct ep){.side = PUT}) \
	if (alarm(60), run_routine(name, variant, PROVIDER, DEVICE, API, PATIENCE_MS)) \
		END(job.verdict >= LACKING ? CANNOT_RUN : BROKEN, "expected %s; observed %s", job.expected, job.observed)

/* STORY */

static void give_up(int signal)
{
	(void)signal;
	END(BROKEN, "line %d: a call does not return", all->line);
}

static pid_t start(enum side side)
{
	pid_t pid = fork();
	if (pid < 0)
		exit(CANNOT_RUN);
	if (pid)
		return pid;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	signal(SIGALRM, give_up);
	me = side;
	story();
	meet();
	if (me == PUT)
		END(BEHAVES, "the provider behaves");
	pause();
	_exit(0);
}

int main(void)
{
	const int fatal[] = {SIGSEGV, SIGBUS, SIGILL, SIGABRT, SIGTERM}; // some libraries would turn these into an exit
	pthread_barrierattr_t attr;
	pid_t pids[SIDES], first;
	int status = 0;
	for (int i = 0; i < 5; i++)
		signal(fatal[i], SIG_DFL);
	mallopt(M_PERTURB, 0xa5); // so that memory which is unset, or freed, does not work by luck
	/* ENVIRONMENT */
	unsetenv("FI_PROVIDER"); // with lnx
	all = mmap(NULL, 256 << 20, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (all == MAP_FAILED || pthread_barrierattr_init(&attr) || pthread_barrierattr_setpshared(&attr, PTHREAD_PROCESS_SHARED))
		return CANNOT_RUN;
	pthread_barrier_init(&all->barrier, &attr, SIDES);
	pthread_barrier_init(&all->pair, &attr, 2); // with THIRD
	for (int side = 0; side < SIDES; side++)
		pids[side] = start(side);
	first = wait(&status);
	if (all->leaving) // with THIRD
		all->left = true, pids[THIRD] = first = wait(&status); // with THIRD
	for (int side = 0; side < SIDES; side++)
		if (pids[side] != first)
			kill(pids[side], SIGTERM);
	usleep(50000);
	if (all->ended)
		return all->status;
	printf("line %d: a process crashed: %s\n", all->line, WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it exited");
	return BROKEN;
}
