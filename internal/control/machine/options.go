package machine

import (
	"cmp"
	"slices"
	"time"
)

// Options is how one coordinator serves a run. A later one may bring others.
type Options struct {
	// Coordinator is unique to the process.
	Coordinator string   `json:"coordinator"`
	Topology    Topology `json:"topology,omitzero"`
	// LogDir is where logs go, relative to the run directory.
	LogDir string `json:"log_dir"`

	// Timeout is the user's limit on the whole run, waiting for nodes included.
	// Zero leaves the suite's default, and less than zero means none.
	Timeout     time.Duration `json:"timeout,omitempty"`
	JoinTimeout time.Duration `json:"join_timeout"`
	NodeTimeout time.Duration `json:"node_timeout"`

	// Parallel is how many steps that allow it may share a node. Zero leaves that to the node and the provider.
	Parallel int `json:"parallel,omitempty"`
	// Step, when set, is the only one to run.
	Step       int  `json:"step,omitempty"`
	RandomFail bool `json:"random_fail,omitempty"`
	// Reinstate gives suspended nodes that join another chance.
	Reinstate bool `json:"reinstate,omitempty"`
}

// Topology is where the agents come from. The zero value is this node alone.
type Topology struct {
	// Server means that clients started by someone else will join.
	Server bool `json:"server,omitempty"`
	// Clients counts them. On a single node it multiplies the fabtput processes.
	Clients int `json:"clients,omitempty"`

	Launcher     string   `json:"launcher,omitempty"`
	LauncherArgs []string `json:"launcher_args,omitempty"`
	Hosts        []string `json:"hosts,omitempty"`
	// Allocated means that Hosts came from the scheduler, not from the user.
	Allocated bool `json:"allocated,omitempty"`

	Listen     string `json:"listen,omitempty"`
	Advertise  string `json:"advertise,omitempty"`
	SecretFile string `json:"secret_file,omitempty"`
}

// Size is the number of agents that the run waits for.
func (t *Topology) Size() int {
	switch {
	case t.Launcher != "":
		return len(t.Hosts)
	case t.Server:
		return 1 + cmp.Or(t.Clients, 1)
	}
	return 1
}

// Like reports whether steps test the same with either. Which hosts a scheduler
// allocates does not matter.
func (t *Topology) Like(other *Topology) bool {
	return t.Size() == other.Size() && max(t.Clients, 1) == max(other.Clients, 1) &&
		(t.Allocated && other.Allocated || slices.Equal(t.Hosts, other.Hosts))
}

// single reports whether one node plays both parts.
func (t *Topology) single() bool { return t.Size() == 1 }

// fewest is the number of nodes below which nothing can run. A run across nodes
// never shrinks to one, where it would pass without touching the fabric.
func (t *Topology) fewest() int { return min(t.Size(), 2) }
