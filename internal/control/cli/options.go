package cli

import (
	"cmp"
	"crypto/rand"
	"errors"
	"os"
	"time"

	"fabt/internal/control/launch"
	"fabt/internal/control/machine"
	"fabt/internal/text/hostlist"
)

const (
	maxClients = 4096
	// Separate jobs may wait long in the queue, but a launch is quick or broken.
	defaultJoinTimeout       = 10 * time.Minute
	defaultLaunchJoinTimeout = time.Minute
	defaultNodeTimeout       = 10 * time.Second
)

// options reads how this coordinator serves its run. A revived run keeps the nodes and
// the limits that it had before, except on the wait for nodes, unless flags change them.
func (r *reader) options(before machine.Options) machine.Options {
	options := machine.Options{Coordinator: rand.Text(), Topology: r.topology(before.Topology), Timeout: before.Timeout}
	joinTimeout := defaultJoinTimeout
	if !options.Topology.Server {
		joinTimeout = defaultLaunchJoinTimeout
	}
	options.JoinTimeout = r.limit("join-timeout", joinTimeout)
	options.NodeTimeout = r.limit("node-timeout", cmp.Or(before.NodeTimeout, defaultNodeTimeout))
	if options.NodeTimeout < 10*machine.Tick {
		r.check("node-timeout", errors.New("it must be at least "+(10*machine.Tick).String()))
	}
	if r.given("timeout") {
		options.Timeout = cmp.Or(r.duration("timeout", 0), -1)
	}
	options.Parallel = cmp.Or(r.count("parallel", 1, machine.MaxParallel), before.Parallel)
	randomFail := os.Getenv("FABTSUITE_RANDOM_FAIL")
	options.RandomFail = randomFail != "" && randomFail != "no"
	return options
}

func (r *reader) topology(t machine.Topology) machine.Topology {
	t.Clients = cmp.Or(r.count("clients", 1, maxClients), t.Clients)
	t.Listen, t.Advertise = cmp.Or(r.address("listen"), t.Listen), cmp.Or(r.String("advertise"), t.Advertise)
	t.SecretFile = cmp.Or(r.path("secret-file"), t.SecretFile)
	if r.Command.Name != "server" {
		r.launcher(&t)
	}
	switch {
	case t.Launcher == "" && !t.Server && t.Listen != "":
		r.refuse("--listen needs --launcher, or the command fabtrun server")
	case t.Advertise != "" && t.Listen == "":
		r.refuse("--advertise needs --listen")
	}
	return t
}

// launcher settles the launcher and its hosts. Hosts that a scheduler allocated
// last time are not assumed to be ours now.
func (r *reader) launcher(t *machine.Topology) {
	hosts := r.hosts()
	if hosts == nil && !t.Allocated {
		hosts = t.Hosts
	}
	name := cmp.Or(r.String("launcher"), t.Launcher)
	if args := r.list("launcher-arg"); len(args) > 0 || name != t.Launcher {
		t.LauncherArgs = args
	}
	if name == "" && hosts == nil {
		if len(t.LauncherArgs) > 0 {
			r.refuse("--launcher-arg needs --launcher")
		}
		return
	}
	name = cmp.Or(name, "auto")
	r.check("launcher", oneOf(name, launch.Names))
	if r.err != nil {
		return
	}
	launcher, err := launch.New(name, hosts, t.LauncherArgs)
	if err != nil {
		r.refuse("%w", err)
		return
	}
	t.Server, t.Launcher, t.Hosts, t.Allocated = false, launcher.Name(), launcher.Hosts(), hosts == nil
	if !r.given("clients") && len(t.Hosts) > 1 {
		t.Clients = 0
	}
	if t.Clients > 0 && len(t.Hosts) > 1 && t.Clients != len(t.Hosts)-1 {
		r.refuse("--clients %d does not fit %d hosts: the first serves, and all the others are clients", t.Clients, len(t.Hosts))
	}
}

func (r *reader) hosts() (hosts []string) {
	var err error
	r.exclusive("hosts", "hostfile")
	switch {
	case r.given("hosts"):
		hosts, err = hostlist.Parse(r.String("hosts"))
		r.check("hosts", err)
	case r.given("hostfile"):
		hosts, err = hostlist.ReadFile(r.String("hostfile"))
		r.check("hostfile", err)
	}
	return hosts
}

func (r *reader) nodeName() string { return cmp.Or(r.String("name"), launch.NodeName()) }
