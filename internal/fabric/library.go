// Package fabric owns the binding to libfabric, and is the only package that
// includes its headers.
//
// Find chooses providers and devices. Open makes a Domain, which makes queues,
// address vectors, endpoints and registrations. Ops is the batched data path.
// A domain and all that it made belong to one thread. Whatever the provider may
// touch after a call returns lives in C memory.
package fabric

/*
#cgo pkg-config: libfabric
#cgo CFLAGS: -D_GNU_SOURCE -Wno-deprecated-declarations
#cgo LDFLAGS: -ldl -Wl,--enable-new-dtags
#include <dlfcn.h>
#include "binding.h"

// The address of fi_version itself could be that of a stub in the program.
static const char *library_path(void) {
	Dl_info where;
	void *symbol = dlsym(RTLD_DEFAULT, "fi_version");
	return symbol && dladdr(symbol, &where) ? where.dli_fname : "";
}
*/
import "C"

import (
	"fmt"
	"os"
	"strings"
)

// The versions of the API that we ask for. Later ones change structures that we pass.
const (
	api115 = 1<<16 | 15
	api118 = 1<<16 | 18
)

// apiVersion is 1.15 unless the provider needs more, and never beyond the library's own.
func apiVersion(provider string) uint32 {
	return min(max(api115, quirks[coreName(provider)].api), uint32(C.fi_version()))
}

// Version is the loaded library's version, such as "1.17".
func Version() string {
	v := C.fi_version()
	return fmt.Sprintf("%d.%d", v>>16, v&0xffff)
}

// Library is the file that the process loaded libfabric from.
func Library() string { return C.GoString(C.library_path()) }

// Prepare must precede the process's first Find. It sets the variables that libfabric
// reads once. A named provider overrides FI_PROVIDER, which also spares the start-up of all others.
func Prepare(provider string) error {
	core := coreName(provider)
	if quirks[core].links {
		_ = os.Unsetenv("FI_PROVIDER") // cannot fail on Linux
	} else if core != "" {
		if err := setVariable("FI_PROVIDER", core); err != nil {
			return fmt.Errorf("provider %q: %w", provider, err)
		}
	}
	for owner, q := range quirks {
		// A layer's variable would also apply over other cores.
		if core != "" && core != owner {
			continue
		}
		name, value, ok := strings.Cut(q.setting, "=")
		if _, set := os.LookupEnv(name); ok && !set {
			if err := setVariable(name, value); err != nil {
				return err
			}
		}
	}
	return nil
}
