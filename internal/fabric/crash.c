#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "binding.h"
#include "crash.h"

static struct {
	int number;
	const char *name;
	struct sigaction go;
} fatal[] = {{SIGSEGV, "SIGSEGV"}, {SIGBUS, "SIGBUS"}, {SIGABRT, "SIGABRT"}, {SIGFPE, "SIGFPE"}, {SIGILL, "SIGILL"}};
#define FATAL (sizeof fatal / sizeof *fatal)

static unsigned index_of(int number)
{
	unsigned i = 0;
	while (fatal[i].number != number)
		i++;
	return i;
}

// The crash may be inside malloc or stdio, so this takes no lock and no memory.
void fabt_say(const char *format, ...)
{
	char line[512];
	va_list arguments;
	va_start(arguments, format);
	int length = vsnprintf(line, sizeof line, format, arguments);
	va_end(arguments);
	if (length >= (int)sizeof line)
		length = sizeof line - 1;
	line[length] = '\n';
	(void)!write(STDERR_FILENO, line, length + 1);
}

static void say_calls(const struct fabt_trace *live, const char *whose)
{
	struct fabt_trace t = *live;
	fabt_say("last libfabric calls of %s, newest first:", whose);
	for (unsigned age = 0; age < FABT_TRACE_CALLS; age++) {
		struct fabt_call *c = &t.calls[(t.newest + FABT_TRACE_CALLS - age) % FABT_TRACE_CALLS];
		char times[40] = "";
		if (!c->name)
			break;
		if (c->count > 1)
			snprintf(times, sizeof times, " (the last of %llu)", (unsigned long long)c->count);
		if (age == 0 && t.inside)
			fabt_say("  %s has not returned%s", c->name, times);
		else
			fabt_say("  %s = %lld%s", c->name, (long long)c->rc, times);
	}
}

// A provider's own thread has made no calls, so the latest threads of ours stand for it.
static void say_last_calls(void)
{
	enum { MOST_THREADS = 4 };
	if (fabt_own_trace) {
		say_calls(fabt_own_trace, "this thread");
		return;
	}
	for (int i = FABT_TRACES - 1, shown = 0; i >= 0 && shown < MOST_THREADS; i--) {
		if (fabt_traces[i].calls[fabt_traces[i].newest].name) {
			say_calls(&fabt_traces[i], "another thread");
			shown++;
		}
	}
}

static void say_signal(int number, siginfo_t *info)
{
	const char *program = program_invocation_short_name, *name = fatal[index_of(number)].name;
	struct fabt_trace *t = fabt_own_trace;
	if (info->si_code <= 0 && info->si_pid != getpid())
		fabt_say("%s: fatal signal %s from another process", program, name);
	else if (t && t->inside)
		fabt_say("%s: fatal signal %s in %s", program, name, t->calls[t->newest].name);
	else if (t)
		fabt_say("%s: fatal signal %s between calls to libfabric", program, name);
	else
		fabt_say("%s: fatal signal %s on a background thread", program, name);
	if (info->si_code > 0)
		fabt_say("fault address: %p", info->si_addr);
}

// Providers often use what they failed to create, and a full tmpfs shows only as SIGBUS.
static void say_limit(int number, siginfo_t *info)
{
	const char *limit = 0;
	if (info->si_code <= 0 && info->si_pid != getpid())
		return;
	if (number == SIGBUS)
		limit = fabt_out_of_shared_memory();
	else if (number == SIGSEGV || number == SIGABRT)
		limit = fabt_out_of_resources();
	if (limit)
		fabt_say("resource limit: %s", limit);
}

// The process dies of the signal itself, so its parent sees which, and a core can be dumped.
static void report(int number, siginfo_t *info, void *context)
{
	enum { SECONDS_FOR_A_REPORT = 5 };
	static int reporting;
	if (__atomic_exchange_n(&reporting, 1, __ATOMIC_SEQ_CST)) {
		sleep(SECONDS_FOR_A_REPORT);
	} else {
		say_signal(number, info);
		say_limit(number, info);
		say_last_calls();
		fabt_backtrace(info, context);
	}
	sigset_t only;
	sigemptyset(&only);
	sigaddset(&only, number);
	signal(number, SIG_DFL);
	pthread_sigmask(SIG_UNBLOCK, &only, 0);
	raise(number);
	_exit(128 + number); // the first process of a namespace survives its own signals
}

static __thread volatile enum { IDLE, ASKING_GO, OUTSIDE_GO } fault __attribute__((tls_model("initial-exec")));

// Go passes a fault outside Go code on to this handler. The unwinder cannot get
// past Go's frames, so the report waits until they have returned.
static void passed_on(int number, siginfo_t *info, void *context)
{
	if (fault == ASKING_GO)
		fault = OUTSIDE_GO;
	else
		report(number, info, context);
}

// Only Go can tell whether a fault is in Go code, where it becomes a panic. It never passes SIGILL on.
static void dispatch(int number, siginfo_t *info, void *context)
{
	fault = info->si_code > 0 && number != SIGILL ? ASKING_GO : OUTSIDE_GO;
	if (fault == ASKING_GO)
		fatal[index_of(number)].go.sa_sigaction(number, info, context);
	if (fault == OUTSIDE_GO)
		report(number, info, context);
	fault = IDLE;
}

static void install(void (*handler)(int, siginfo_t *, void *))
{
	struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
	sigfillset(&action.sa_mask);
	for (unsigned i = 0; i < FATAL; i++)
		sigaction(fatal[i].number, &action, &fatal[i].go);
}

void fabt_catch_faults(void) { install(passed_on); }

void fabt_catch_signals(void)
{
	fabt_load_unwinder();
	fabt_watch_file_size();
	install(dispatch);
}
