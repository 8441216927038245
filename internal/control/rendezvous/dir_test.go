package rendezvous

import (
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func TestALinkFollowsTheNewestHub(t *testing.T) {
	t.Parallel()
	dir := mailDir(t)
	link := closing(t, must(DialDir(dir)))
	if err := link.Err(); err == nil || !strings.Contains(err.Error(), "no server") {
		t.Fatalf("a link without a hub says %v", err)
	}
	link.Send([]byte("waiting"))
	// The earlier hubs stay open, as a frozen coordinator's would.
	for range 4 {
		hub := closing(t, must(ListenDir(dir)))
		if got := next(t, hub.Messages()).Data; string(got) != "waiting" {
			t.Fatalf("a new hub got %q", got)
		}
	}
	if folders := must(listNames(dir)); len(folders) != 2 {
		t.Errorf("old hubs pile up: %v", folders)
	}
}

func TestLeftoversAreNeverDelivered(t *testing.T) {
	t.Parallel()
	dir := mailDir(t)
	// A hub and a link that were killed with their messages unread.
	peer := strings.Repeat("A", peerLength)
	for _, folder := range []string{hubInbox, peer} {
		s := sender{dir: filepath.Join(dir, "7", folder)}
		must(MakeDir(s.dir))
		if err := s.post(peer, 99, []byte("stale")); err != nil {
			t.Fatal(err)
		}
	}
	link := closing(t, must(DialDir(dir)))
	eventually(t, "the link has tried the dead hub", func() bool { return link.Err() == nil })
	roundTrip(t, closing(t, must(ListenDir(dir))), link, "fresh")
}

func TestFilesDoNotPileUpWithoutAReader(t *testing.T) {
	t.Parallel()
	s := sender{dir: t.TempDir()}
	for i := range uint64(20) {
		if err := s.post(strings.Repeat("A", peerLength), i+1, []byte("beat")); err != nil {
			t.Fatal(err)
		}
	}
	if names := must(listNames(s.dir)); len(names) != 1 {
		t.Errorf("found %v", names)
	}
}

func TestAShortFileWaitsUntilItIsWhole(t *testing.T) {
	t.Parallel()
	dir, seen, got := t.TempDir(), map[string]uint64{}, ""
	path := filepath.Join(dir, messageFile{strings.Repeat("A", peerLength), 1, 5}.String())
	for _, step := range []struct{ text, want string }{{"wh", ""}, {"whole", "whole"}, {"again", "whole"}} {
		if err := os.WriteFile(path, []byte(step.text), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := collect(dir, seen, func(_ string, data []byte) { got += string(data) }); err != nil || got != step.want {
			t.Fatalf("after %q: got %q, %v", step.text, got, err)
		}
	}
}

func TestALinkSurvivesTheDirectoryBeingRemoved(t *testing.T) {
	t.Parallel()
	dir := mailDir(t)
	link, first := closing(t, must(DialDir(dir))), must(ListenDir(dir))
	roundTrip(t, first, link, "hello")
	_ = first.Close()
	eventually(t, "the link has missed its hub", func() bool { return os.RemoveAll(dir) == nil && link.Err() != nil })
	if got := next(t, closing(t, must(ListenDir(dir))).Messages()).Data; string(got) != "hello" {
		t.Fatalf("the new hub got %q", got)
	}
}

func TestADirectoryOpenToOthersIsRefused(t *testing.T) {
	t.Parallel()
	spoil := map[string]func(string) error{"others can write": func(d string) error { return os.Chmod(d, 0o777) }}
	if os.Geteuid() == 0 {
		spoil["another user"] = func(d string) error { return os.Chown(d, 12345, -1) }
	}
	for want, change := range spoil {
		dir := mailDir(t)
		if mode := must(MakeDir(filepath.Dir(dir))).Mode().Perm(); mode != fs.FileMode(0o700) {
			t.Errorf("a new run directory has mode %v", mode)
		}
		if err := change(filepath.Dir(dir)); err != nil {
			t.Fatal(err)
		}
		_, listenErr := ListenDir(dir)
		_, dialErr := DialDir(dir)
		for _, err := range []error{listenErr, dialErr} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	}
}

func BenchmarkJoin(b *testing.B) {
	for name, links := range map[string]int{"dir": 300, "tcp": 1024} {
		b.Run(name+"/"+strconv.Itoa(links), func(b *testing.B) {
			for b.Loop() {
				hub, dial := transports[name](b)
				var all []Link
				for range links {
					all = append(all, dial())
					all[len(all)-1].Send([]byte("hello"))
				}
				for peers := map[string]bool{}; len(peers) < links; {
					peers[next(b, hub.Messages()).Peer] = true
				}
				for _, link := range all {
					_ = link.Close()
				}
			}
		})
	}
}
