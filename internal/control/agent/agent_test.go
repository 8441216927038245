package agent

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fabt/internal/control/protocol"
	"fabt/internal/control/rendezvous"
	"fabt/internal/result"
	"fabt/internal/work"
)

// impostor puts a script in fabtget's place. It is a double for endings that the
// real program cannot be made to have; test/fabtrun runs the real one.
func impostor(t *testing.T, script string) {
	t.Helper()
	dir := t.TempDir()
	const says = `says() { echo "{\"outcome\":{\"result\":\"$1\",\"cause\":\"$2\",\"detail\":\"own\"}}" >&3; }`
	if err := os.WriteFile(filepath.Join(dir, "fabtget"), []byte("#!/bin/sh\n"+says+"\n"+script+"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
}

func TestWhatAProcessSaysMustAgreeWithHowItEnds(t *testing.T) {
	const ready = `echo '{"address":"a"}' >&3; exec sleep 600`
	for script, want := range map[string]string{
		"says ok":                              "ok  own",
		"says ok; exit 1":                      "fail crash fabtget ended with status 1: it gave no reason",
		"says ok; kill -SEGV $$":               "fail crash fabtget was killed by SIGSEGV",
		"says fail corrupt; kill -ABRT $$":     "fail corrupt own",
		"echo all is well":                     "fail crash fabtget ended with status 0: all is well",
		"echo no libfabric.so.1; exit 127":     "fail setup fabtget could not start: no libfabric.so.1",
		"echo SIGBUS: bus; echo r8; exit 2":    "fail crash fabtget ended with status 2: SIGBUS: bus",
		"echo fi_send; echo SIGILL: x; exit 2": "fail crash fabtget ended with status 2: SIGILL: x, after: fi_send",
		ready:                                  "fail cancelled fabtget was ended by SIGTERM (stopped)",
		"trap '' TERM; " + ready:               "fail cancelled fabtget was killed, having ignored SIGTERM for 500ms (stopped)",
		`[ "$FABTSUITE_SECRET" ] || says ok`:   "ok  own",
	} {
		t.Setenv("FABTSUITE_SECRET", "not for children")
		impostor(t, "ulimit -c 0; "+script)
		ctx, stop := context.WithCancel(t.Context())
		result := new(Programs).Run(ctx, protocol.Params{Role: work.Role{Program: work.Get}}, Controls{}, func(protocol.TaskStatus) { stop() })
		stop()
		got := strings.Join([]string{string(result.Outcome.Result), string(result.Outcome.Cause), result.Outcome.Detail}, " ")
		if result.Stopped {
			got += " (stopped)"
		}
		if got != want {
			t.Errorf("%s:\n got %s\nwant %s", script, got, want)
		}
	}
}

func TestOnlyOurProgramsAndVariablesRun(t *testing.T) {
	impostor(t, "says ok")
	for want, params := range map[string]protocol.Params{
		"there is no program":    {Role: work.Role{Program: "get/../../bin/sh"}},
		"may not set the variab": {Role: work.Role{Program: work.Get, Env: map[string]string{"LD_PRELOAD": "x.so"}}},
	} {
		if o := new(Programs).Run(t.Context(), params, Controls{}, nil).Outcome; o.Cause != result.Setup || !strings.Contains(o.Detail, want) {
			t.Errorf("%+v gives %+v", params, o)
		}
	}
}

func TestAHugeLogKeepsItsStartAndEnd(t *testing.T) {
	impostor(t, "echo first; head -c 20000000 /dev/zero; echo last; says ok")
	log := new(Programs).Run(t.Context(), protocol.Params{Role: work.Role{Program: work.Get}}, Controls{}, nil).Log
	if len(log) > maxLog || !bytes.Contains(log, []byte("\nfirst\n")) || !bytes.HasSuffix(log, []byte("last\n")) || bytes.Count(log, []byte(cutMark)) != 1 {
		t.Errorf("the log has %d bytes: %.200q ... %q", len(log), log, log[len(log)-20:])
	}
}

func TestAnotherLibraryIsNoticed(t *testing.T) {
	folder := t.TempDir()
	library := filepath.Join(folder, "libfabric.so.1")
	if err := os.WriteFile(library, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if same, other := checkLibrary(folder, library), checkLibrary(folder, os.Args[0]); same != nil || other == nil {
		t.Errorf("the same file gives %v, and another %v", same, other)
	}
}

func TestATaskRunsOnceHoweverOftenItIsOrdered(t *testing.T) {
	runs := filepath.Join(t.TempDir(), "runs")
	impostor(t, "echo run >>"+runs+"; says ok")
	hub := rendezvous.NewMemory()
	finals := make(chan protocol.Final)
	go func() {
		final, _ := Serve(t.Context(), hub.Link(), Config{Starter: new(Programs), JoinTimeout: time.Minute})
		finals <- final
	}()
	peer := (<-hub.Messages()).Peer
	// order sends orders, and waits for a status that has taken them in and satisfies done.
	order := func(seq uint64, orders protocol.Orders, done func(*protocol.Status) bool) {
		orders.Version, orders.Coordinator, orders.Seq, orders.Patience = protocol.Version, "c", seq, time.Minute
		data, _ := json.Marshal(orders)
		hub.Send(peer, data)
		for message := range hub.Messages() {
			var status protocol.Status
			if json.Unmarshal(message.Data, &status) == nil && status.Seen >= seq && done(&status) {
				return
			}
		}
	}
	task := protocol.Orders{Tasks: []protocol.Task{{ID: "1.0", Params: protocol.Params{Role: work.Role{Program: work.Get}}}}}
	ended := func(s *protocol.Status) bool { return len(s.Tasks) == 1 && s.Tasks[0].Result != nil }
	idle := func(s *protocol.Status) bool { return len(s.Tasks) == 0 }
	order(1, task, ended)
	order(2, task, ended)
	order(3, protocol.Orders{}, idle)
	order(2, task, idle) // late
	order(4, protocol.Orders{Final: &protocol.Final{Exit: 1}}, func(s *protocol.Status) bool { return s.Gone })
	if text, _ := os.ReadFile(runs); string(text) != "run\n" || (<-finals).Exit != 1 {
		t.Errorf("the runs were %q", text)
	}
}
