package transfer

import (
	"path/filepath"
	"testing"

	"fabt/internal/work"
	"fabt/test/transfer/rig"
)

// The C programs work on the tcp provider of libfabric 2, and on 1.17's net.
// This takes the last of FABT_LIBFABRIC_DIRS.
func TestAgainstTheCPrograms(t *testing.T) {
	rig.PeerDir(t, "FABT_FABTSUITE_DIR")
	dirs := filepath.SplitList(rig.PeerDir(t, "FABT_LIBFABRIC_DIRS"))
	r := programs.With("LD_LIBRARY_PATH=" + dirs[len(dirs)-1])
	// They spin without yielding, so these run one at a time.
	for _, m := range []mode{{"", "", 1}, {"-n 4", "-n 4", 4}, {"-r", "-r", 1}, {"", "-g", 1}, {"-w", "-w", 1}} {
		t.Run("our fabtput "+m.put, func(t *testing.T) {
			get, address := r.CGet(t, m.get)
			put := r.Put(t, m.put, address).Wait().MustPass(t)
			if err := get.Wait(); err != nil || put.Bytes != m.bytes*work.ClassicBytes {
				t.Errorf("moved %d bytes, and the C fabtget ended with %v", put.Bytes, err)
			}
		})
		t.Run("our fabtget "+m.put, func(t *testing.T) {
			get, address := r.Get(t, m.get)
			out, err := r.C(t, "fabtput", m.put+" "+address).CombinedOutput()
			if bytes := get.Wait().MustPass(t).Bytes; err != nil || bytes != m.bytes*work.ClassicBytes {
				t.Errorf("moved %d bytes, and the C fabtput ended with %v: %s", bytes, err, out)
			}
		})
	}
}

func TestAgainstTheReleasedPrograms(t *testing.T) {
	released := programs
	released.Dir = rig.PeerDir(t, "FABT_RELEASED_BIN")
	each(t, map[string]struct{ get, put string }{
		"classic":    {"", ""},
		"modes":      {"-n 3 -r -w", "-n 3 -r -w -g --bytes 100k"},
		"read":       {"", "--op read --size 64k --depth 3 --bytes 5M"},
		"unverified": {"", "--verify none --size 4k --duration 0.1"},
		"latency":    {"", "--latency --bytes 800"},
		"case":       {"--case cancel/msg/once", "--case cancel/msg/once"},
		"soak":       {"--soak", "--soak --duration 0.3 --seed 5"},
	}, func(t *testing.T, name string, flags struct{ get, put string }) {
		for _, pair := range [][2]rig.Rig{{released, programs}, {programs, released}} {
			server, address := pair[0].Get(t, flags.get)
			put := pair[1].Put(t, flags.put, address).Wait().MustPass(t)
			if get := server.Wait().MustPass(t); (get.Bytes == 0) != (name == "case") || get.Bytes != put.Bytes || get.Sessions != put.Sessions {
				t.Errorf("fabtget of %s: got %+v and %+v", pair[0].Dir, get.Outcome, put.Outcome)
			}
		}
	})
}
