package cli

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"fabt/internal/control/agent"
	"fabt/internal/control/coordinator"
	"fabt/internal/control/launch"
	"fabt/internal/control/machine"
	"fabt/internal/control/protocol"
	"fabt/internal/control/rendezvous"
	"fabt/internal/control/store"
	"fabt/internal/control/suspend"
	"fabt/internal/text/version"
)

// client is an agent that the user starts.
func client(c *cli.Context) error {
	r := withoutArgs(c)
	settings, output := r.fabric(), r.output()
	programs := &agent.Programs{Providers: settings.Providers, Libraries: settings.Libraries, CPUs: r.cpus()}
	if ifaces := settings.Ifaces; len(ifaces.Default) == 1 && len(ifaces.Hosts) == 0 {
		programs.Iface = ifaces.Default[0]
	} else if len(r.list("iface")) > 0 {
		say("a client takes one name for --iface; the server's list applies")
	}
	config := agent.Config{
		Hello:   protocol.Hello{RunID: r.String("run-id"), Step: r.count("step", 1, machine.MaxUnits)},
		Starter: programs, JoinTimeout: r.limit("join-timeout", defaultJoinTimeout),
	}
	if timeout := r.duration("timeout", 0); timeout > 0 {
		config.JoinTimeout = min(config.JoinTimeout, timeout)
	}
	r.needServer()
	if r.err != nil {
		return r.err
	}
	if step := config.Hello.Step; step > 1 && step == r.stepsOfRun()+1 {
		if !r.given("dir") {
			return fmt.Errorf("--step %d is after the last step: the report needs --dir, or the server", step)
		}
		return output.deliverRun(r.String("dir"), r.runID())
	}
	return r.serve(config)
}

// needServer checks the flags that say where the coordinator is.
func (r *reader) needServer() {
	if r.address("connect") == "" && !r.given("dir") {
		r.refuse("fabtrun %s needs --dir or --connect", r.Command.Name)
	}
}

// stepsOfRun counts the steps of the server's run, which a client may not have
// been told. It is 0 when no run is going one step at a time.
func (r *reader) stepsOfRun() int {
	if !r.given("dir") {
		settings := r.fabric()
		settings.Steps = r.suite().Steps
		return len(machine.Listing(&settings))
	}
	dir, err := store.Open(r.String("dir"))
	if err != nil {
		return 0
	}
	recorded, err := dir.Load(r.runID())
	if err != nil || recorded.Options.Step == 0 {
		return 0
	}
	return recorded.Steps()
}

// launchedAgent is an agent that a launcher starts.
func launchedAgent(c *cli.Context) error {
	r := withoutArgs(c)
	config := agent.Config{
		Hello:   protocol.Hello{Launch: r.String("launch")},
		Starter: &agent.Programs{}, JoinTimeout: r.limit("join-timeout", defaultLaunchJoinTimeout),
	}
	r.needServer()
	if r.err != nil {
		return r.err
	}
	return r.serve(config)
}

// serve works for a coordinator, and exits as that does.
func (r *reader) serve(config agent.Config) error {
	ctx, cancel := onSignal(r.Context.Context)
	config.Hello.Name, config.Hello.Fabt, config.Cancel = r.nodeName(), version.Number(), cancel
	config.Hello.Host, config.Suspending = agent.Host(), suspend.Catch()
	if config.Hello.Launch == "" && config.Hello.Step <= 1 {
		where := "in " + r.path("dir")
		if r.given("connect") {
			where = "at " + r.String("connect")
		}
		say("waiting up to %v for the server %s", config.JoinTimeout, where)
		config.Waiting = func(reason string) { say("waiting for a place: %s", reason) }
	}
	link, err := r.dial(config.JoinTimeout, cancel)
	if err != nil {
		return err
	}
	final, err := agent.Serve(ctx, link, config)
	switch {
	case errors.Is(err, agent.ErrNotJoined):
		return err
	case err != nil:
		return midRunError{err}
	case final.Exit == exitPass:
		if config.Hello.Launch == "" && config.Hello.Step == 0 {
			say("%s", final.Message)
		}
		return nil
	case final.Exit == exitUnable:
		return errors.New(final.Message)
	}
	return midRunError{errors.New(final.Message)}
}

func (r *reader) dial(limit time.Duration, cancel <-chan string) (rendezvous.Link, error) {
	dir := &store.Dir{Path: r.path("dir")}
	if !r.given("connect") {
		// A directory fresh from mkdir may be open to the group, until its first user closes it.
		if _, err := store.Create(dir.Path); err != nil {
			return nil, err
		}
		return rendezvous.DialDir(dir.Mail())
	}
	secret, err := coordinator.GivenSecret(r.String("secret-file"))
	if secret == nil && err == nil && r.given("dir") {
		secret, err = awaitSecret(dir.Secret(), limit, cancel)
	}
	if secret == nil && err == nil {
		err = errors.New("--connect needs the server's secret: give --secret-file, set " + launch.SecretVariable + ", or give the server's --dir")
	}
	if err != nil {
		return nil, err
	}
	return rendezvous.DialTCP(r.String("connect"), secret), nil
}

// awaitSecret lets a client start before the server that generates the secret.
func awaitSecret(path string, limit time.Duration, cancel <-chan string) ([]byte, error) {
	for end := suspend.Now().Add(limit); suspend.Now().Before(end); {
		if _, err := os.Stat(path); err == nil {
			break
		}
		select {
		case reason := <-cancel:
			return nil, midRunError{errors.New(reason)}
		case <-time.After(100 * time.Millisecond):
		}
	}
	return rendezvous.ReadOwnSecret(path)
}
