package conform

import (
	"slices"

	"fabt/internal/engine/conform/fuzz"
	"fabt/internal/engine/conform/host"
	"fabt/internal/engine/conform/runner"
	"fabt/internal/result"
	"fabt/internal/work/program"
)

// executor runs whole programs in the workers of three sides.
type executor struct {
	Config
	put, third *workers
	get        *channel
	// lost is the first error on get, whose answers would be out of step after it.
	lost error
	own  workerInfo
	// records has the past of the workers with some variables.
	records map[string]record
	runs    int
	// ran is told of each run.
	ran func()
}

func newExecutor(config Config, told workerConfig, get *channel) *executor {
	return &executor{Config: config, put: newWorkers(told), third: newWorkers(told), get: get, records: map[string]record{}, ran: func() {}}
}

// record says whether the workers with some variables have run a program, and whether one has failed.
type record struct {
	env          []string
	used, failed bool
}

func (r record) fits(care fuzz.Care) bool {
	return !r.used || care == fuzz.Rough || care == fuzz.Hasty && !r.failed
}

const (
	// workerLife is the runs after which all workers are replaced. That bounds a provider's leaks, and the heaps of those that are seldom used.
	workerLife = 1000
	// haste divides the patience of a hasty run.
	haste = 10
)

// sides gives the config of a run, less its patience.
func (x *executor) sides(env []string, limit allowance) runner.Config {
	side := func(run func(workerOrder) (workerReply, error)) runner.Side {
		return func(request host.Request) (host.Reply, error) {
			r, err := run(workerOrder{Env: env, Request: request, Limit: limit})
			if r.Death != nil {
				return r.Reply, r.Death
			}
			return r.Reply, err
		}
	}
	return runner.Config{
		Put:   side(func(e workerOrder) (workerReply, error) { return x.put.run(e), nil }),
		Third: side(func(e workerOrder) (workerReply, error) { return x.third.run(e), nil }),
		Get:   side(x.askGet),
		Leave: func() { x.third.run(workerOrder{Env: env}) },
	}
}

func (x *executor) askGet(e workerOrder) (reply workerReply, _ error) {
	if x.lost == nil {
		reply, x.lost = exchange[workerReply](x.get, e)
	}
	return reply, x.lost
}

func (x *executor) run(statements []program.Statement, care fuzz.Care) fuzz.Trial {
	defer x.ran()
	x.runs++
	if x.runs%workerLife == 0 {
		for _, old := range x.records {
			x.retire(old.env)
		}
	}
	env, _ := program.Environment(statements)
	if !x.records[keyOf(env)].fits(care) {
		x.retire(env)
	}
	trial := fuzz.Play(statements, x.config(env, care))
	past := x.records[keyOf(env)]
	x.records[keyOf(env)] = record{env, true, past.failed || trial.Result == result.Fail}
	// A program that ends early leaves objects open, and a runner closes no third side that has no endpoint left.
	sides := x.config(env, fuzz.Rough)
	var open []runner.Side
	if trial.Result != result.OK {
		open = []runner.Side{sides.Put, sides.Get}
	}
	if x.third.has(env) {
		open = append(open, sides.Third)
	}
	if trial.Died || trial.Result == result.Fail && care != fuzz.Rough || slices.ContainsFunc(open, cannotClose) {
		x.retire(env)
	}
	return trial
}

// config gives a patient run at least the time of a first contact for any completion, since an accusation rests on it.
func (x *executor) config(env []string, care fuzz.Care) runner.Config {
	spin, patience, first := x.patience(true, true), x.patience(x.own.Software, x.get.oneNode), x.StallTimeout/4
	if care == fuzz.Patient {
		config := x.sides(env, allowance{Spin: spin, Block: x.StallTimeout})
		config.Patience = max(patience, first)
		return config
	}
	config := x.sides(env, allowance{Spin: spin / 4, Block: x.StallTimeout / 4})
	config.Patience, config.FirstContact = patience/haste, first/haste
	return config
}

func cannotClose(side runner.Side) bool {
	reply, err := side(host.CloseAll{})
	return err != nil || reply.Failed != nil || reply.Trouble != ""
}

// retire stops workers, whose state may be anything after a failure.
func (x *executor) retire(env []string) {
	x.put.run(workerOrder{Env: env})
	x.third.run(workerOrder{Env: env})
	_, _ = x.askGet(workerOrder{Env: env}) // the next order meets the same error
	delete(x.records, keyOf(env))
}
