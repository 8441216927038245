package work

import (
	"fmt"
	"math"
	"strconv"

	"fabt/internal/text"
	"fabt/internal/work/catalog"
)

// Field spells one part of a Spec: as a key of suite files, as a flag of the two
// programs, or as both.
type Field struct {
	Key, Flag string
	// Shared means that fabtget takes the flag too, not only fabtput.
	Shared bool
	// Usage and Default are the flag's help.
	Usage, Default string
	// Bind returns the part in a Spec.
	Bind func(*Spec) Value
}

// Fields is the one table behind the programs' flags, the arguments that fabtrun
// gives them, and the keys of suite files, which are printed in this order.
var Fields = []Field{
	{Key: "modes", Bind: modeList},
	{Flag: "c", Shared: true, Usage: "expect a signal: exit 0 if it cancels the transfer cleanly, 1 if none comes", Bind: mode(Cancel)},
	{Flag: "r", Shared: true, Usage: "register each payload buffer before every use, and deregister it after", Bind: mode(Reregister)},
	{Flag: "w", Shared: true, Usage: "sleep in epoll instead of spinning", Bind: mode(Wait)},
	{Flag: "g", Usage: "use one local and one remote segment per operation", Bind: mode(Contiguous)},
	{
		Key: "op", Flag: "op", Usage: "the operation, `write|read|send|tagged`; with read, fabtget pulls the data", Default: "write",
		Bind: func(s *Spec) Value { return Choice(&s.Op, "", Ops...) },
	},
	{
		Key: "size", Flag: "size", Usage: "move `SIZE` bytes per operation, from 1 to 1GiB", Default: "the classic buffers",
		Bind: func(s *Spec) Value { return Size(&s.Size, MaxSize) },
	},
	{
		Key: "bytes", Flag: "bytes", Usage: "move `SIZE` bytes in each session",
		Bind: func(s *Spec) Value { return Size(&s.Bytes, math.MaxInt64) },
	},
	{
		Key: "duration", Flag: "duration", Usage: "move data for `DURATION`", Default: "1s with --size or --latency",
		Bind: func(s *Spec) Value { return Span(&s.Duration) },
	},
	{
		Key: "cut-after", Flag: "cut-after", Shared: true, Default: "never",
		Usage: "end a stream that has not moved all its bytes after `DURATION`, and say so; give it to both programs",
		Bind:  func(s *Spec) Value { return Span(&s.CutAfter) },
	},
	{
		Key: "depth", Flag: "depth", Usage: "keep up to `N` operations in flight", Default: "by size",
		Bind: func(s *Spec) Value { return Number(&s.Depth, 1, MaxDepth) },
	},
	{Key: "verify", Flag: "verify", Usage: "check every byte of the payload, or none: `full|none`", Default: "full", Bind: Verify},
	{
		Key: "latency", Flag: "latency", Usage: "time round trips of one contiguous operation at a time",
		Bind: func(s *Spec) Value { return Switch(&s.Latency) },
	},
	{
		Key: "bidirectional", Flag: "bidirectional", Usage: "move the same workload from fabtget to fabtput as well, at the same time",
		Bind: func(s *Spec) Value { return Switch(&s.Bidirectional) },
	},
	{
		Key: "sessions", Flag: "k", Usage: "open `K` of the sessions in this process; without -n, K is also the total", Default: "all",
		Bind: func(s *Spec) Value { return Number(&s.Sessions, 1, MaxSessions) },
	},
	{Key: "case", Flag: "case", Shared: true, Usage: "run the conformance case `NAME` instead of a transfer", Bind: caseName},
	{
		Key: "soak", Flag: "soak", Shared: true, Usage: "run sessions of random workloads that come and go, and watch for leaks",
		Bind: func(s *Spec) Value { return Switch(&s.Soak) },
	},
	{
		Key: "service", Flag: "service", Shared: true, Usage: "run a service: each session is a client that sends requests to one shared endpoint",
		Bind: func(s *Spec) Value { return Switch(&s.Service) },
	},
	{
		Key: "threads", Flag: "threads", Shared: true, Usage: "with --service, `N` threads of fabtget share its endpoint", Default: "4",
		Bind: func(s *Spec) Value { return Number(&s.Threads, 1, MaxServiceThreads) },
	},
	{
		Flag: "returning", Usage: "with --service, take the endpoint names of the dead fabtput that had this --seed",
		Bind: func(s *Spec) Value { return Switch(&s.Returning) },
	},
	{
		Key: "fuzz", Flag: "fuzz", Shared: true, Usage: "run random programs for --duration, and shrink those that fail; or run a saved program",
		Bind: func(s *Spec) Value { return Switch(&s.Fuzz) },
	},
	{Key: "statements", Flag: "statements", Usage: "with --fuzz, run the program in `TEXT`", Bind: savedProgram},
	{
		Flag: "avoid", Usage: "with --fuzz, run no program that would raise one of the findings `A,B`",
		Bind: func(s *Spec) Value { return Text(&s.Avoid) },
	},
	{Flag: "seed", Usage: "the `NUMBER` that the payload, and the choices of a soak or of --fuzz, depend on", Default: "random", Bind: seed},
}

// TakenBy reports whether the program has the field's flag.
func (f *Field) TakenBy(program Program) bool { return f.Flag != "" && (f.Shared || program == Put) }

// TakenBy is the part of the Spec that the program has flags for.
func (s Spec) TakenBy(program Program) Spec {
	var part Spec
	for i := range Fields {
		if f := &Fields[i]; f.TakenBy(program) {
			for _, typed := range f.Bind(&s).Get() {
				_ = f.Bind(&part).Set(typed) // it was read once already
			}
		}
	}
	return part
}

// Arguments spells the Spec as the program's flags.
func (s Spec) Arguments(program Program) []string {
	var args []string
	for i := range Fields {
		f := &Fields[i]
		value := f.Bind(&s)
		switch typed := value.Get(); {
		case !f.TakenBy(program) || len(typed) == 0:
		case value.IsSwitch:
			args = append(args, text.Dashed(f.Flag))
		default:
			args = append(args, text.Dashed(f.Flag), typed[0])
		}
	}
	return args
}

func modeList(s *Spec) Value {
	return Value{IsList: true, Get: func() []string { return s.Modes.Names() }, Set: func(typed string) error {
		modes, err := ParseModes(typed)
		s.Modes |= modes
		return err
	}}
}

func mode(mode Modes) func(*Spec) Value {
	return func(s *Spec) Value {
		return Value{IsSwitch: true, Get: func() []string { return when(s.Modes.Has(mode), "true") }, Set: func(typed string) error {
			on, err := text.ParseBool(typed)
			if on {
				s.Modes |= mode
			}
			return err
		}}
	}
}

// Verify is full or none, and also takes yes and no.
func Verify(s *Spec) Value {
	return Value{Get: func() []string { return when(bool(s.Unverified), "none") }, Set: func(typed string) error {
		if on, err := text.ParseBool(typed); err == nil {
			s.Unverified = Negated(!on)
			return nil
		}
		picked, err := Pick(typed, "full", "none")
		s.Unverified = picked == "none"
		return err
	}}
}

func caseName(s *Spec) Value {
	return Value{Get: func() []string { return when(s.Case != "", s.Case) }, Set: func(typed string) error {
		if _, found := catalog.Find(typed); found {
			s.Case = typed
			return nil
		}
		var names []string
		for _, c := range catalog.Cases() {
			names = append(names, c.Name)
		}
		return fmt.Errorf("there is no case %q (`fabtrun list --suite conformance` names them)%s", typed, text.Suggest(typed, names))
	}}
}

// seed is always spelled, since zero is a seed too. A case has none.
func seed(s *Spec) Value {
	return Value{Get: func() []string { return when(s.Case == "", strconv.FormatUint(s.Seed, 10)) }, Set: func(typed string) (err error) {
		if s.Seed, err = strconv.ParseUint(typed, 10, 64); err != nil {
			return fmt.Errorf("%q is not a number from 0 to %d", typed, uint64(math.MaxUint64))
		}
		return nil
	}}
}
