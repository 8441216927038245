package coordinator

import (
	"cmp"
	"context"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"

	"fabt/internal/control/agent"
	"fabt/internal/control/launch"
	"fabt/internal/control/machine"
	"fabt/internal/control/protocol"
	"fabt/internal/control/rendezvous"
	"fabt/internal/control/store"
	"fabt/internal/text/version"
)

// Agents is a run's agents and the way to reach them.
type Agents struct {
	Hub   rendezvous.Hub
	Exits <-chan launch.Exit
	// Invitation tells the operator how clients can join, where they must start them.
	Invitation string

	dir     *store.Dir
	options *machine.Options
	// join is how an agent elsewhere finds the hub.
	join       []string
	secret     []byte
	secretFile string
	// undo ends what was started, last first.
	undo []func()
}

// StartAgents opens the rendezvous that the options call for, and starts this node's
// agent or launches one on every host. name is this node's.
func StartAgents(dir *store.Dir, options *machine.Options, name string) (*Agents, error) {
	c := &Agents{dir: dir, options: options}
	topology := &options.Topology
	var err error
	if topology.Server || topology.Launcher != "" {
		err = c.listen()
	}
	switch {
	case err != nil:
	case topology.Launcher != "":
		err = c.launch()
	default:
		c.serveLocally(name)
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Close ends every agent that was started here, and closes the rendezvous.
func (c *Agents) Close() {
	for _, undo := range slices.Backward(c.undo) {
		undo()
	}
	if c.Hub != nil {
		_ = c.Hub.Close() // an agent that misses its last orders leaves on the silence
	}
}

func (c *Agents) listen() error {
	topology := &c.options.Topology
	if topology.Listen == "" {
		hub, err := rendezvous.ListenDir(c.dir.Mail())
		if err == nil {
			c.Hub, c.join = hub, []string{"--dir", c.dir.Path}
			c.Invitation = "waiting for clients in " + c.dir.Path
		}
		return err
	}
	if err := c.findSecret(); err != nil {
		return err
	}
	hub, err := rendezvous.ListenTCP(topology.Listen, c.secret)
	if err != nil {
		return err
	}
	host, port, _ := net.SplitHostPort(hub.Addr().String())
	if net.ParseIP(host).IsUnspecified() {
		host, _ = os.Hostname()
	}
	address := net.JoinHostPort(cmp.Or(topology.Advertise, host), port)
	c.Hub, c.join = hub, []string{"--connect", address}
	c.Invitation = "waiting for clients on " + address
	if c.secretFile == c.dir.Secret() {
		c.Invitation += "; their secret is in " + c.secretFile
	}
	return nil
}

func (c *Agents) serveLocally(name string) {
	local := rendezvous.NewMemory()
	if c.Hub == nil {
		c.Hub = local
	} else {
		c.Hub = rendezvous.Merge(local, c.Hub)
	}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		_, _ = agent.Serve(ctx, local.Link(), agent.Config{ // all it could tell, the coordinator told it
			Hello:   protocol.Hello{Name: name, Fabt: version.Number(), Host: agent.Host(), Serves: true, Step: c.options.Step},
			Starter: &agent.Programs{},
		})
	}()
	c.undo = append(c.undo, func() { cancel(); <-done })
}

func (c *Agents) launch() error {
	topology := &c.options.Topology
	launcher, err := launch.New(topology.Launcher, topology.Hosts, topology.LauncherArgs)
	if err != nil {
		return err
	}
	spec := launch.Spec{Secret: c.secret, SecretFile: c.secretFile}
	spec.Program, err = os.Executable()
	if err != nil {
		return err
	}
	logs := filepath.Join(c.dir.Path, c.options.LogDir)
	if c.secret != nil && c.secretFile == "" && topology.Launcher == "pbs" {
		spec.SecretFile = filepath.Join(filepath.Dir(logs), "secret")
		c.undo = append(c.undo, func() { _ = os.Remove(spec.SecretFile) })
		if err := os.WriteFile(spec.SecretFile, append(c.secret, '\n'), 0o600); err != nil {
			return err
		}
	}
	log, err := os.OpenFile(filepath.Join(logs, "launcher.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	c.undo = append(c.undo, func() { _ = log.Close() })
	spec.Log = log
	spec.Args = append([]string{"agent", "--launch", c.options.Coordinator, "--join-timeout", c.options.JoinTimeout.String()}, c.join...)
	job, err := launcher.Start(spec)
	if err != nil {
		return err
	}
	c.Exits, c.Invitation = job.Exits(), ""
	c.undo = append(c.undo, func() { job.Stop(time.Second) })
	return nil
}
