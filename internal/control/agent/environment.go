package agent

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"fabt/internal/control/protocol"
	"fabt/internal/result"
	"fabt/internal/work"
)

// cacheless turns the registration cache off. libfabric reads a size of 0 as
// "the default", so it is the count that does it; efa and opx override that.
var cacheless = []string{
	"FI_MR_CACHE_MAX_SIZE=0", "FI_MR_CACHE_MAX_COUNT=0", "FI_EFA_MR_CACHE_ENABLE=0", "FI_OPX_TID_REUSE_ENABLE=0",
}

// settings lists the variables that the agent sets for a task, unless its step does.
func settings(params *protocol.Params) []string {
	var env []string
	if params.Role.Spec.Modes.Has(work.Cacheless) {
		env = slices.Clone(cacheless)
		// From 2.5, cxi opens no domain if a monitor is named and no cache starts it.
		if _, named := os.LookupEnv("FI_MR_CACHE_MONITOR"); named {
			env = append(env, "FI_MR_CACHE_MONITOR=disabled")
		}
	}
	// opx would take its key from the job's id, and the two sides may be two jobs.
	if _, own := os.LookupEnv("FI_OPX_UUID"); !own && params.JobKey != "" {
		env = append(env, "FI_OPX_UUID="+params.JobKey)
	}
	return env
}

// unexercised says which modes of a task its provider passes without doing their work.
func unexercised(o *result.Outcome, modes work.Modes) (notes []string) {
	if modes.Has(work.Cacheless) && (o.Provider == "efa" || o.Provider == "opx") {
		notes = append(notes, "cacheless was not exercised: it changes nothing on "+o.Provider)
	}
	var major, minor int
	_, _ = fmt.Sscanf(o.Libfabric, "%d.%d", &major, &minor) // an unknown version stays zero
	if modes.Has(work.Wait) && o.Provider == "efa" && (major > 2 || major == 2 && minor >= 5) {
		notes = append(notes, "wait may not have slept: from libfabric 2.5, efa's descriptor stays ready")
	}
	return notes
}

// variables lists what a task adds to the environment.
func (p *Programs) variables(params *protocol.Params) ([]string, error) {
	env := append(libraryEnv(p.library(params.Variant.Library)), settings(params)...)
	for _, name := range slices.Sorted(maps.Keys(params.Role.Env)) {
		if !work.IsFabricVariable(name) {
			return nil, fmt.Errorf("a step may not set the variable %q", name)
		}
		env = append(env, name+"="+params.Role.Env[name])
	}
	return env, nil
}

// noBacktraces keeps the PSM libraries from taking over signals as they load, and
// from leaving backtrace files behind.
var noBacktraces = []string{"IPATH_NO_BACKTRACE=1", "HFI_NO_BACKTRACE=1"}

// noteChanges adds the agent's own settings to those that the process reported,
// the variables among those to its environment, and what they failed to exercise to its notes.
func noteChanges(ended *protocol.TaskResult, params *protocol.Params) {
	if ended.Env == nil {
		return // it never started
	}
	changed := map[string]string{}
	for _, variable := range slices.Concat(noBacktraces, settings(params)) {
		name, value, _ := strings.Cut(variable, "=")
		if _, own := params.Role.Env[name]; !own {
			changed[name] = value
		}
	}
	for name, value := range ended.Outcome.Changed {
		changed[name] = value
		if work.IsFabricVariable(name) {
			ended.Env[name] = value
		}
	}
	ended.Outcome.Changed = changed
	ended.Outcome.Stats.Notes = append(ended.Outcome.Stats.Notes, unexercised(&ended.Outcome, params.Role.Spec.Modes)...)
}

// libraryEnv loads libfabric from a folder.
func libraryEnv(folder string) []string {
	env := slices.Clone(noBacktraces)
	if folder == "" {
		return env
	}
	if rest := os.Getenv("LD_LIBRARY_PATH"); rest != "" {
		folder += ":" + rest
	}
	return append(env, "LD_LIBRARY_PATH="+folder)
}
