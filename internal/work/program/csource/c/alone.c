// A program that is one routine needs no lockstep, and no second process.

#define _GNU_SOURCE
#include <signal.h>

/* SETTINGS */

/* ROUTINES */

enum { BEHAVES, BROKEN, CANNOT_RUN, PATIENCE_MS = 3000 };
static volatile sig_atomic_t status;

// shm removes its files on SIGTERM, and then passes the signal on.
static void on_signal(int signal)
{
	if (signal == SIGTERM)
		_exit(status);
	if (!atomic_exchange(&job.moved, false))
		puts("a call does not return"), fflush(stdout), status = BROKEN, raise(SIGTERM);
	alarm(2 * PATIENCE_MS / 1000);
}

int main(void)
{
	signal(SIGTERM, on_signal), signal(SIGALRM, on_signal), alarm(2 * PATIENCE_MS / 1000);
	signal(SIGSEGV, SIG_DFL), signal(SIGABRT, SIG_DFL); // some libraries would turn these into an exit
	mallopt(M_PERTURB, 0xa5); // so that memory which is unset, or freed, does not work by luck
	/* ENVIRONMENT */
	unsetenv("FI_PROVIDER"); // with lnx
	status = BROKEN;
	int verdict = run_routine(/* CALL */, PROVIDER, DEVICE, API, PATIENCE_MS);
	if (verdict)
		printf("expected %s; observed %s\n", job.expected, job.observed);
	else
		puts("the provider behaves");
	status = verdict == FINE ? BEHAVES : verdict >= LACKING ? CANNOT_RUN : BROKEN;
	fflush(stdout), raise(SIGTERM);
	return status;
}
