package conform

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"fabt/internal/engine/conform/cases"
	"fabt/internal/engine/conform/host"
	"fabt/internal/engine/conform/runner"
	"fabt/internal/engine/lifecycle"
	"fabt/internal/result"
	"fabt/internal/text/version"
	"fabt/internal/work/program"
)

func (p *process) serve(publish func(string) error) result.Outcome {
	if err := p.choose(p.Provider, nil); err != nil {
		return failure(result.Setup, "%v", err)
	}
	conn, err := p.admit(publish)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return failure(result.Timeout, "no fabtput joined within %v", p.JoinTimeout)
	} else if err != nil {
		return failure(result.Setup, "%v", err)
	}
	c, err := newChannel(conn, p.StallTimeout)
	if err != nil {
		return failure(result.Setup, "%v", err)
	}
	defer c.Close() //nolint:errcheck // the verdict does not depend on it
	err = send(c, greeting{Version: version.Number(), Case: p.Case.Name, Provider: p.info.Provider, Source: p.info.SourceAddress()})
	if err != nil {
		return failure(result.PeerLost, "lost fabtput: %v", err)
	}
	return p.serveOrders(c)
}

// serveOrders carries out orders, up to the verdict.
func (p *process) serveOrders(c *channel) result.Outcome {
	err := c.allow(p.longestCall())
	for err == nil {
		var o order
		o, err = receive[order](c)
		switch {
		case err != nil:
		case o.Verdict != nil:
			return *o.Verdict
		case o.Request == nil:
			err = errors.New("it sent an empty order")
		default:
			call, named := o.Request.(fmt.Stringer)
			if named {
				fmt.Fprintln(p.Log, call)
			}
			err = send(c, p.execute(o.Request))
		}
	}
	return failure(result.PeerLost, "lost fabtput: %v", err)
}

func (p *process) direct(address string) result.Outcome {
	if address == thirdAddress {
		return p.serveParent()
	}
	c, hello, err := join(address, p.StallTimeout, p.StallTimeout)
	if err != nil {
		return lifecycle.Outcome(err)
	}
	defer c.Close() //nolint:errcheck // the verdict does not depend on it
	verdict := p.try(c, hello)
	_ = send(c, order{Verdict: &verdict}) // if fabtget is gone, it reports that itself
	return verdict
}

// try runs the case, once both sides agree on what it is.
func (p *process) try(c *channel, hello greeting) result.Outcome {
	if hello.Version != version.Number() || hello.Case != p.Case.Name {
		return failure(result.Setup, "fabtget %s runs case %q, but fabtput %s runs %q", hello.Version, hello.Case, version.Number(), p.Case.Name)
	}
	if err := p.choose(cmp.Or(p.Provider, hello.Provider), hello.Source); err != nil {
		return failure(result.Setup, "%v", err)
	}
	if p.info.Provider != hello.Provider {
		return failure(result.Setup, "fabtget uses provider %q, but fabtput %q", hello.Provider, p.info.Provider)
	}
	if err := c.allow(p.longestCall()); err != nil {
		return failure(result.Setup, "%v", err)
	}
	if p.Case.Setting != "" && !p.info.Switches(p.Case.Setting) {
		return failure(result.Unsupported, "%s has no setting for %s", p.info.Provider, p.Case.Setting)
	}
	third := &third{parent: p, hello: hello}
	defer third.leave()
	r := runner.New(runner.Config{
		Put: func(request host.Request) (host.Reply, error) {
			if _, long := request.(host.Routine); long {
				defer c.keepAlive(p.StallTimeout / 2)()
			}
			return p.execute(request), nil
		},
		Get: c.ask, Third: third.serve, Leave: third.leave,
		Patience: p.patience(p.info.Quirks.Software, c.oneNode), FirstContact: p.StallTimeout / 4,
		Log: p.Log, Reference: p.Case.Reference, Advances: &p.advances,
	})
	if p.Program != nil {
		return r.Run(func() { r.Do(p.Program...) })
	}
	return cases.Run(p.Case, r, program.Caps(p.lacks))
}
