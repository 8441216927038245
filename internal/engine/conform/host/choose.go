package host

import (
	"fmt"
	"slices"

	"fabt/internal/fabric"
)

var extras = []fabric.Query{
	{Caps: fabric.Msg}, {Caps: fabric.Tagged}, {Caps: fabric.RMA},
	{Caps: fabric.MultiRecv}, {Caps: fabric.Source}, {Caps: fabric.DirectedRecv},
}

// choose finds the host's provider and device with the spec's capabilities, and with messages in order if it has that.
func (h *Host) choose(spec Spec) (*fabric.Info, error) {
	for _, order := range []uint64{fabric.SendAfterSend, 0} {
		info, err := h.chooseWith(spec, order)
		if err != nil {
			return nil, err
		} else if info != nil {
			info.Order |= order
			return info, nil
		}
	}
	return nil, missingError(fmt.Sprintf("%s does not offer %s", h.query.Provider, CapNames(spec.Caps)))
}

func (h *Host) chooseWith(spec Spec, order uint64) (*fabric.Info, error) {
	q := h.query
	q.Caps, q.Order = spec.Caps, order
	q.AutoProgress = spec.Auto || spec.Wait != NoWait && h.quirks.WaitNeedsAutoProgress
	var welcome []fabric.Query
	if spec.Rich {
		welcome = slices.Clone(extras)
	}
	if spec.Ordered {
		welcome = append(welcome, fabric.Query{Order: fabric.SendAfterWrite})
	}
	info, err := match(widen(q, welcome...))
	if info != nil || err != nil {
		return info, err
	}
	for _, extra := range welcome {
		info, err = match(widen(q, extra))
		if err != nil {
			return nil, err
		} else if info != nil {
			q = widen(q, extra)
		}
	}
	return match(q)
}

func widen(q fabric.Query, extras ...fabric.Query) fabric.Query {
	for _, extra := range extras {
		q.Caps, q.Order = q.Caps|extra.Caps, q.Order|extra.Order
	}
	return q
}

// match takes no other form of the provider than the one that the report names.
// Only -FI_ENODATA, which is no error here, says that the provider lacks something.
func match(q fabric.Query) (*fabric.Info, error) {
	infos, err := q.Matches()
	if i := slices.IndexFunc(infos, func(info *fabric.Info) bool { return info.Provider == q.Provider }); i >= 0 {
		return infos[i], nil
	}
	return nil, err
}
