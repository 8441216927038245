package transfer

import (
	"slices"
	"testing"

	"fabt/internal/result"
)

func TestAStreamIsCutShortOnlyWhenItsTimeIsUp(t *testing.T) {
	t.Parallel()
	for _, op := range []string{"write", "read"} {
		get, put := programs.Pair(t, "-r --cut-after 0.1", "-r --cut-after 0.1 --bytes 1000G --op "+op)
		if get.MustPass(t).Bytes != put.MustPass(t).Bytes || put.Bytes == 0 ||
			!slices.Contains(get.Stats.Notes, result.CutShort) || !slices.Contains(put.Stats.Notes, result.CutShort) {
			t.Errorf("%s: got %+v and %+v", op, get.Outcome, put.Outcome)
		}
	}
	_, put := programs.Pair(t, "-r --cut-after 1h", "-r --cut-after 1h --bytes 20001")
	if put.MustPass(t).Bytes != 20001 || slices.Contains(put.Stats.Notes, result.CutShort) {
		t.Errorf("in good time: got %+v", put.Outcome)
	}
	get, _ := programs.Pair(t, "--cut-after 1h", "--cut-after 0.1 --bytes 1000G")
	get.MustFail(t, result.Corrupt, "the stream ended after")
}
