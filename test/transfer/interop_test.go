package transfer

import (
	"path/filepath"
	"testing"

	"fabt/internal/engine/wire"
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
			if err := get.Wait(); err != nil || put.Bytes != m.bytes*wire.ClassicBytes {
				t.Errorf("moved %d bytes, and the C fabtget ended with %v", put.Bytes, err)
			}
		})
		t.Run("our fabtget "+m.put, func(t *testing.T) {
			get, address := r.Get(t, m.get)
			out, err := r.C(t, "fabtput", m.put+" "+address).CombinedOutput()
			if bytes := get.Wait().MustPass(t).Bytes; err != nil || bytes != m.bytes*wire.ClassicBytes {
				t.Errorf("moved %d bytes, and the C fabtput ended with %v: %s", bytes, err, out)
			}
		})
	}
}
