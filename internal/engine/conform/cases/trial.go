package cases

import (
	"math/rand/v2"
	"slices"

	"fabt/internal/engine/conform/runner"
	"fabt/internal/result"
	"fabt/internal/work/program"
)

// trial is one run of a script, which writes a program as the runner runs it. A script may
// look at what has been observed to choose its next statement, but only a statement fails it.
type trial struct {
	*runner.Runner
	name string
	// lacks has the classes of transfer that the provider does not offer.
	lacks program.Caps
	// situation says what the script is doing, for the failure's report, and noted what the program says.
	situation, noted string
	// remaps is set by a script that will unmap its regions and map them again.
	remaps bool
	// unchecked names what the script could not check, and why.
	unchecked []string

	lastEP     program.EP
	lastBuffer program.Buffer
	lastOp     program.Op
	lastSeed   program.Seed
	random     *rand.ChaCha8
}

func (t *trial) do(statements ...program.Statement) {
	if t.situation != t.noted {
		t.noted = t.situation
		t.Do(program.Note{Text: t.situation})
	}
	t.Do(statements...)
}

// reset has the model audit what has happened, and closes everything on both sides.
func (t *trial) reset() {
	t.do(program.Reset{})
	t.situation, t.noted = "", ""
}

func (t *trial) skip(missing string) { t.Stop(result.Unsupported, "%s", missing) }

// cannotCheck notes a check that the provider's behaviour, though allowed, left no room for.
func (t *trial) cannotCheck(what, why string) {
	note := what + ": " + why
	if !slices.Contains(t.unchecked, note) {
		t.unchecked = append(t.unchecked, note)
	}
}

// expect fails the case unless the condition holds.
func (t *trial) expect(want, condition string, args ...any) {
	t.do(program.Expect{That: program.If(condition, args...), Want: want})
}

// await makes rounds until the condition holds, or fails the case.
func (t *trial) await(want, condition string, args ...any) {
	t.do(program.Await{Until: program.If(condition, args...), Want: want})
}

// sees tests a condition, and leaves no trace in the program.
func (t *trial) sees(condition string, args ...any) bool {
	return t.Holds(program.If(condition, args...))
}

func (t *trial) number(expression string, args ...any) int {
	return int(t.Value(program.If(expression, args...)))
}

// branch is sees where the statements that follow are right only for that answer.
func (t *trial) branch(condition string, args ...any) bool {
	c := program.If(condition, args...)
	holds := t.Holds(c)
	if !holds {
		c = "!(" + c + ")"
	}
	t.do(program.Assume{That: c})
	return holds
}

// settle gives what has been posted the chance to go as far as it can.
func (t *trial) settle() { t.do(program.Settle{}) }

// seed chooses a payload unlike any other of the case.
func (t *trial) seed() program.Seed {
	t.lastSeed++
	return t.lastSeed
}
