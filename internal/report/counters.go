package report

import (
	"fmt"
	"slices"
	"strconv"

	"fabt/internal/result"
)

// exercised shows what each step really did, from the programs' own counters.
func exercised(v *view) section { return v.counters(timed, rated, latencies) }

// speedCounters is exercised for a terminal, which cannot fold it away.
func speedCounters(v *view) section {
	if v.doc.Table {
		return section{} // a row for each cell would push the tables off the screen
	}
	return v.counters(rated, latencies)
}

// counters has a table for each device and library.
func (v *view) counters(layouts ...layout) section {
	s := section{Title: "What each step did", Folded: true}
	for _, g := range v.groups {
		if g.counted() || !slices.Contains(layouts, g.layout) {
			continue
		}
		for _, step := range g.steps {
			if len(step.Samples) == 0 || !result.Passed(step.Result) {
				continue
			}
			if x := &step.Samples[len(step.Samples)-1]; x.Get.Operations+x.Put.Operations > 0 {
				s.addCounters(variant(g.Under), exercisedRow(step.Name, x))
			}
		}
	}
	if len(s.Tables) > 0 {
		s.Paragraphs = []string{"Counters of the last sample. Segments are local/remote; the other pairs are fabtget/fabtput."}
	}
	return s
}

func (s *section) addCounters(caption string, row []cell) {
	at := slices.IndexFunc(s.Tables, func(t table) bool { return t.Caption == caption })
	if at < 0 {
		at, s.Tables = len(s.Tables), append(s.Tables, table{
			Caption: caption, Optional: []string{"bytes", "memory (MB)", "registrations", "operations"},
			Columns: columns("step", "bytes", "operations", "segments/op", "registrations", "cpu (s)", "memory (MB)"),
		})
	}
	s.Tables[at].Rows = append(s.Tables[at].Rows, row)
}

func exercisedRow(name string, x *result.Sample) []cell {
	get, put := &x.Get, &x.Put
	operations := get.Operations + put.Operations
	return cells(name, byteCount(float64(x.Bytes)), strconv.FormatInt(operations, 10),
		fmt.Sprintf("%.1f/%.1f", float64(get.LocalSegments+put.LocalSegments)/float64(operations),
			float64(get.RemoteSegments+put.RemoteSegments)/float64(operations)),
		fmt.Sprintf("%d/%d", get.Registrations, put.Registrations),
		fmt.Sprintf("%.2f/%.2f", get.CPUSeconds, put.CPUSeconds),
		fmt.Sprintf("%.0f/%.0f", float64(get.PeakMemory)/1e6, float64(put.PeakMemory)/1e6))
}
