package fabric

/*
#include <sys/resource.h>

static struct rlimit inherited;

// Go raises the limit as it starts, and does not tell from what.
__attribute__((constructor)) static void note_open_files(void) { getrlimit(RLIMIT_NOFILE, &inherited); }

static unsigned long long inherited_open_files(void) { return inherited.rlim_cur; }
*/
import "C"

import (
	"maps"
	"os"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"
)

var (
	changing sync.Mutex
	changed  = map[string]string{}
)

// NoteChange records a setting that the process has changed for itself.
func NoteChange(name, value string) {
	changing.Lock()
	defer changing.Unlock()
	changed[name] = value
}

// Changed gives the value of each setting that the process did not leave as it inherited it.
func Changed() map[string]string {
	changing.Lock()
	defer changing.Unlock()
	all := maps.Clone(changed)
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) == nil && limit.Cur != uint64(C.inherited_open_files()) {
		all["RLIMIT_NOFILE"] = strconv.FormatUint(limit.Cur, 10)
	}
	return all
}

func setVariable(name, value string) error {
	if os.Getenv(name) == value {
		return nil
	}
	NoteChange(name, value)
	return os.Setenv(name, value)
}
