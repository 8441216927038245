package report

import (
	"fmt"
	"slices"
	"strings"

	"fabt/internal/text"
	"fabt/internal/work"
)

// key explains the parameters and columns that the tables use.
func key(v *view) section {
	if v.doc.Table {
		return section{Title: "Key", Items: v.tableKey(), Folded: true}
	}
	// silent has, for each mode in use, the steps whose names do not give it away.
	used, silent, shown := map[string]bool{}, map[string][]string{}, map[layout]bool{}
	for _, g := range v.groups {
		if g.counted() {
			continue
		}
		shown[g.layout] = true
		for _, s := range g.steps {
			if s.Work == nil {
				continue
			}
			if s.Work.Modes == 0 && s.Side != "" {
				used["default"] = true
			}
			for _, mode := range askedModes(s.Work).Names() {
				used[mode] = true
				if !strings.Contains(s.Name, mode) && !slices.Contains(silent[mode], s.Name) {
					silent[mode] = append(silent[mode], s.Name)
				}
			}
		}
	}
	delay := "once"
	if v.doc.CancelAfter > 0 {
		delay = fmt.Sprintf("%g s after", v.doc.CancelAfter)
	}
	items := slices.DeleteFunc([]item{
		{"default", "register buffers once, gather and scatter each write, poll for completions"},
		{"cancel", "interrupt both programs " + delay + " data starts to flow"},
		{"cacheless", "turn off libfabric's memory registration cache"},
		{"reregister", "register each buffer anew for every use (-r)"},
		{"wait", "sleep in epoll until there are completions (-w)"},
		{"contiguous", "one local and one remote segment in each write (-g)"},
		{"pinned", "pin the workers to processors (-p)"},
	}, func(i item) bool { return !used[i.Term] })
	for i := range items {
		if names := silent[items[i].Term]; len(names) > 0 {
			items[i].Text += "; used by " + text.Names(names)
		}
	}
	if shown[timed] {
		items = append(items,
			item{"duration", "seconds from the timed program's start to its exit; the median, if repeated"},
			item{"duration/default", "that time as a percentage of the table's default step"})
	}
	if shown[rated] {
		items = append(items, item{"MB/s", "millions of payload bytes a second, after warm-up; the median of the samples"},
			item{"operations/s", "the same rate, in whole operations of the step's size"})
	}
	if shown[latencies] {
		items = append(items, item{"p50, p99, p99.9", "percentiles of a whole round trip, in microseconds; the median of the samples"})
	}
	items = append(items, loadKey(shown)...)
	if shown[rated] || shown[latencies] || shown[loads] {
		items = append(items, item{"spread", "the lowest and the highest sample, against the median"})
	}
	if shown[fuzzed] {
		items = append(items, fuzzKey...)
	}
	if shown[services] {
		items = append(items, serviceKey...)
	}
	return section{Title: "Key", Items: items, Folded: true}
}

// askedModes leaves out the mode that timing round trips implies.
func askedModes(spec *work.Spec) work.Modes {
	if spec.Latency {
		return spec.Modes &^ work.Contiguous
	}
	return spec.Modes
}
