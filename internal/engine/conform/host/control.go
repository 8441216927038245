package host

import (
	"bytes"
	"fmt"
	"time"

	"fabt/internal/fabric"
	"fabt/internal/work/program"
)

// Blank fills memory that nothing has written to.
const Blank = program.Blank

// blank returns a buffer for a call's output, with a guard behind it.
func blank(size int) []byte { return bytes.Repeat([]byte{Blank}, size+Guard) }

// Insert adds a peer's address to a port's vector, and sets Number to its fi_addr_t.
type Insert struct {
	Port, Peer int
	Name       []byte
}

func (r Insert) String() string {
	return fmt.Sprintf("fi_av_insert(av of ep%d, address of ep%d)", r.Port, r.Peer)
}

func (r Insert) serve(h *Host, reply *Reply) error {
	addr, err := h.ports[r.Port].av.Insert(r.Name)
	reply.Number = uint64(addr)
	return err
}

// Remove takes an address out of a port's vector.
type Remove struct {
	Port int
	Addr fabric.Addr
}

func (r Remove) String() string { return fmt.Sprintf("fi_av_remove(av of ep%d, %d)", r.Port, r.Addr) }

func (r Remove) serve(h *Host, _ *Reply) error { return h.ports[r.Port].av.Remove(r.Addr) }

// ReadName reads the port's address into Size bytes. It sets Bytes to those and a guard, and Number to the size needed.
type ReadName struct {
	Port, Size int
	// Addr is always fabric.AnyAddr. The fabtget of an earlier release looks any other up.
	Addr fabric.Addr
}

func (r ReadName) String() string { return fmt.Sprintf("fi_getname(ep%d, %d bytes)", r.Port, r.Size) }

func (r ReadName) serve(h *Host, reply *Reply) error {
	// A provider that ignores the size must not write beyond our memory.
	const longest = 512
	reply.Bytes = blank(max(r.Size, longest))
	size, err := h.ports[r.Port].endpoint.NameInto(reply.Bytes, r.Size)
	reply.Number = uint64(size)
	return err
}

// Option is an endpoint option, with a legal value.
type Option struct {
	Name   string
	Number int
	Value  []byte
}

// GetOption sets Bytes to an option's value and a guard, and Number to its size.
type GetOption struct {
	Port   int
	Option Option
}

func (r GetOption) String() string { return fmt.Sprintf("fi_getopt(ep%d, %s)", r.Port, r.Option.Name) }

func (r GetOption) serve(h *Host, reply *Reply) error {
	reply.Bytes = blank(len(r.Option.Value))
	size, err := h.ports[r.Port].endpoint.GetOption(r.Option.Number, reply.Bytes, len(r.Option.Value))
	reply.Number = uint64(size)
	return err
}

// SetOption gives an option its value.
type SetOption GetOption

func (r SetOption) String() string { return fmt.Sprintf("fi_setopt(ep%d, %s)", r.Port, r.Option.Name) }

func (r SetOption) serve(h *Host, _ *Reply) error {
	return h.ports[r.Port].endpoint.SetOption(r.Option.Number, r.Option.Value)
}

// GetDefaultFlags sets Number to the default flags of the direction in Flags.
type GetDefaultFlags struct {
	Port  int
	Flags uint64
}

func (r GetDefaultFlags) String() string {
	return fmt.Sprintf("fi_control(ep%d, FI_GETOPSFLAG, %s)", r.Port, FlagNames(r.Flags))
}

func (r GetDefaultFlags) serve(h *Host, reply *Reply) (err error) {
	reply.Number, err = h.ports[r.Port].endpoint.DefaultFlags(r.Flags)
	return err
}

// SetDefaultFlags replaces the default flags of the direction in Flags.
type SetDefaultFlags GetDefaultFlags

func (r SetDefaultFlags) String() string {
	return fmt.Sprintf("fi_control(ep%d, FI_SETOPSFLAG, %s)", r.Port, FlagNames(r.Flags))
}

func (r SetDefaultFlags) serve(h *Host, _ *Reply) error {
	return h.ports[r.Port].endpoint.SetDefaultFlags(r.Flags)
}

// AtomicLimit sets Number to the most elements in an atomic with so many local segments.
type AtomicLimit struct {
	Port, Segments int
	Atomic         fabric.Atomic
}

func (r AtomicLimit) String() string { return fmt.Sprintf("%svalid(ep%d)", r.Atomic.Name, r.Port) }

func (r AtomicLimit) serve(h *Host, reply *Reply) error {
	count, err := h.ports[r.Port].endpoint.AtomicLimit(r.Atomic, r.Segments)
	reply.Number = uint64(count)
	return err
}

// SetName gives a port an address of the caller's choice.
type SetName struct {
	Port int
	Name []byte
}

func (r SetName) String() string { return fmt.Sprintf("fi_setname(ep%d)", r.Port) }

func (r SetName) serve(h *Host, _ *Reply) error { return h.ports[r.Port].endpoint.SetName(r.Name) }

// Routine runs a check in C, and sets Routine.
type Routine struct {
	Name, Variant string
	Patience      time.Duration
}

func (r Routine) String() string { return fmt.Sprintf("routine_%s(%s)", r.Name, r.Variant) }

func (r Routine) serve(h *Host, reply *Reply) error {
	reply.Routine = fabric.RunRoutine(r.Name, r.Variant, h.query.Provider, h.query.Iface, r.Patience)
	return nil
}
