// Package host owns one process's libfabric objects during a conformance case,
// and makes the calls that the case asks for. It judges nothing. Requests and
// replies are plain values, so the case may run in another process.
package host

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"time"

	"fabt/internal/fabric"
)

// Request is one thing to do. Those worth a line in a log are also fmt.Stringers.
type Request interface {
	serve(h *Host, reply *Reply) error
}

func init() {
	for _, r := range []Request{
		Open{}, Bind{}, Enable{}, Close{}, CloseAll{}, Insert{}, Remove{}, ReadName{},
		GetOption{}, SetOption{}, GetDefaultFlags{}, SetDefaultFlags{},
		Allocate{}, Register{}, Deregister{}, Remap{}, Store{}, Load{},
		Post{}, Cancel{}, Poll{}, Block{}, Signal{}, AtomicLimit{}, SetName{}, Census{}, Routine{}, Nothing{},
	} {
		// The names travel between the programs, so they do not follow the package's path.
		gob.RegisterName("fabt/internal/conform/host."+reflect.TypeOf(r).Name(), r)
	}
}

// Reply is the answer to any request, which says what fields it sets.
type Reply struct {
	// Failed is the libfabric call that returned an error.
	Failed *fabric.Error
	// Missing is the capability without which the request cannot be made.
	Missing string
	// Trouble is a failure that is not the provider's.
	Trouble string

	Number  uint64
	Bytes   []byte
	Limits  Limits
	Window  Window
	Entries []Entry
	// Event is what the port's event queue held.
	Event string
	// Waiting is true while a port sleeps on its descriptor or in fi_cq_sread.
	Waiting bool
	Blocked time.Duration
	// Counts are a port's transmits, their errors, its arrivals and theirs.
	Counts  [4]uint64
	Routine fabric.RoutineResult
	Held    Held
}

// Returned reports whether a call failed with one of the codes.
func (r Reply) Returned(codes ...fabric.Errno) bool {
	return r.Failed != nil && slices.Contains(codes, r.Failed.Code)
}

// missingError says what the provider lacks.
type missingError string

func (e missingError) Error() string { return string(e) }

// Host holds the objects, by the numbers that the case gave them.
type Host struct {
	query    fabric.Query
	quirks   fabric.Quirks
	ports    map[int]*port
	regions  map[int]*region
	requests map[int]*fabric.Request
	contexts map[uintptr]int
	spare    []fabric.Request
	// owned is closed in reverse, after the endpoints and registrations.
	owned []io.Closer
}

// New returns a host for the provider and device that info describes.
func New(info *fabric.Info) *Host {
	h := &Host{query: fabric.Query{Provider: info.Provider, Iface: info.Device}, quirks: info.Quirks}
	h.forget()
	return h
}

func (h *Host) forget() {
	h.ports, h.regions = map[int]*port{}, map[int]*region{}
	h.requests, h.contexts = map[int]*fabric.Request{}, map[uintptr]int{}
	h.spare, h.owned = nil, nil
}

// Serve carries out a request.
func (h *Host) Serve(request Request) Reply {
	var reply Reply
	var missing missingError
	var noWait *fabric.WaitError
	switch err := request.serve(h, &reply); {
	case err == nil:
	case errors.As(err, &missing), errors.As(err, &noWait):
		reply.Missing = err.Error()
	case !errors.As(err, &reply.Failed):
		reply.Trouble = err.Error()
	}
	return reply
}

// Nothing shows that the other side is still there.
type Nothing struct{}

func (Nothing) serve(*Host, *Reply) error { return nil }

// CloseAll releases everything, in the order that the manual asks for.
type CloseAll struct{}

func (CloseAll) String() string { return "fi_close(all objects)" }

func (CloseAll) serve(h *Host, _ *Reply) error {
	for _, p := range h.ports {
		if err := h.closeEndpoint(p); err != nil {
			return err
		}
	}
	for _, r := range h.regions {
		if err := r.mr.Close(); err != nil {
			return err
		}
	}
	for _, object := range slices.Backward(h.owned) {
		if err := object.Close(); err != nil {
			return err
		}
	}
	h.forget()
	return nil
}

func addrName(addr fabric.Addr) string {
	if addr == fabric.AnyAddr {
		return "FI_ADDR_UNSPEC"
	}
	return fmt.Sprint(uint64(addr))
}
