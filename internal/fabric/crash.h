// The report of a crash in C. internal/control/agent reads its lines.
#ifndef FABT_CRASH_H
#define FABT_CRASH_H

#include <signal.h>

// fabt_catch_faults must run before Go starts, and fabt_catch_signals after.
void fabt_catch_faults(void);
void fabt_catch_signals(void);

// These may be called from a signal handler.
__attribute__((format(printf, 1, 2))) void fabt_say(const char *format, ...);
void fabt_backtrace(siginfo_t *info, void *context);

// Each returns what has run out, with its remedy, or null.
const char *fabt_out_of_resources(void);
const char *fabt_out_of_descriptors(void);
const char *fabt_out_of_shared_memory(void);

// These prepare what a signal handler could not.
void fabt_watch_file_size(void);
void fabt_load_unwinder(void);

#endif
