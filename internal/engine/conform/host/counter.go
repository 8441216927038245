package host

import "fabt/internal/fabric"

// openCounters opens one for what the port transmits, and one for what arrives.
func (h *Host) openCounters(p *port) error {
	for range 2 {
		counter, err := p.domain.OpenCounter()
		if err != nil {
			return err
		}
		p.counters, h.owned = append(p.counters, counter), append(h.owned, counter)
	}
	return nil
}

func (p *port) bindCounters() error {
	directions := []uint64{fabric.Send | fabric.Write | fabric.Read, fabric.Recv}
	if p.spec.Caps&fabric.RMAEvent != 0 {
		directions[1] |= fabric.RemoteWrite | fabric.RemoteRead
	}
	for i, counter := range p.counters {
		if err := p.endpoint.BindCounter(counter, directions[i]); err != nil {
			return err
		}
	}
	return nil
}

// counts gives each counter's successes and failures.
func (p *port) counts() (all [4]uint64) {
	for i, counter := range p.counters {
		all[2*i], all[2*i+1] = counter.Read()
	}
	return all
}
