package fabric

import (
	"errors"
	"io"
	"slices"
)

// Port is an enabled endpoint with an address vector and one completion queue
// of its own, so closing it disturbs no other.
type Port struct {
	*Endpoint
	AV *AV
	CQ *CQ

	parts []io.Closer
}

// OpenPort opens a port for a few peers. With wait, its queue has a descriptor.
func (d *Domain) OpenPort(queueSize, peers int, wait bool) (*Port, error) {
	p := &Port{}
	if err := p.open(d, queueSize, peers, wait, nil); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

// open calls prepare, if there is one, just before it enables the endpoint.
func (p *Port) open(d *Domain, queueSize, peers int, wait bool, prepare func() error) (err error) {
	p.CQ, err = d.OpenCQ(queueSize, wait)
	if err != nil {
		return err
	}
	p.parts = append(p.parts, p.CQ)
	p.AV, err = d.OpenAV(peers)
	if err != nil {
		return err
	}
	p.parts = append(p.parts, p.AV)
	p.Endpoint, err = d.OpenEndpoint()
	if err != nil {
		return err
	}
	p.parts = append(p.parts, p.Endpoint)
	err = errors.Join(p.BindAV(p.AV), p.BindCQ(p.CQ, Send|Recv))
	if err == nil && prepare != nil {
		err = prepare()
	}
	if err != nil {
		return err
	}
	return p.Enable()
}

// Close closes the endpoint, then what it was bound to. Registrations under
// MREndpoint must be closed before, and all others after.
func (p *Port) Close() error {
	for _, part := range slices.Backward(p.parts) {
		if err := part.Close(); err != nil {
			return err
		}
	}
	return nil
}
