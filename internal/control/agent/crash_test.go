package agent

import (
	"strings"
	"testing"
)

func TestABacktraceEndsWhereCgoBegins(t *testing.T) {
	const glue = "  #2 _cgo_1f_Cfunc_post (fabtput)\n  #3 runtime.asmcgocall (fabtput)\n"
	for report, want := range map[string]string{
		"  #0 ? (/lib/libfabric.so.1)\n  #1 post (fabtput)\n" + glue: "libfabric.so.1 post",
		"  #0 raise (libc.so.6)\n  #1 abort (libc.so.6)\n" + glue:    "abort _cgo_1f_Cfunc_post runtime.asmcgocall",
	} {
		got := strings.Join(framesIn([]byte(report)), " ")
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
