package fabric

// #include "binding.h"
import "C"

import (
	"sync/atomic"
)

var handles atomic.Int64

// OpenHandles counts the libfabric objects and blocks of C memory not yet released.
func OpenHandles() int64 { return handles.Load() }

// opened counts the object that a successful call made.
func opened(call string, rc C.int) error {
	if rc == 0 {
		handles.Add(1)
	}
	return check(call, int(rc))
}

// closeFID closes an object. One that refuses stays counted.
func closeFID(call string, fid *C.struct_fid) error {
	rc := C.traced_fi_close(fid)
	if rc == 0 {
		handles.Add(-1)
	}
	return check(call, int(rc))
}
