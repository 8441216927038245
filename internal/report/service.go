package report

import (
	"fmt"
	"slices"
	"strconv"

	"fabt/internal/result"
	"fabt/internal/work"
)

var serviceKey = []item{
	{"clients", "the endpoints that the server met, with those that died"},
	{"requests/s", "answered by the server, from its first request to its last"},
	{"p50 to p99.9", "percentiles of the time from a request to its reply, in microseconds, for the slowest fabtput"},
	{"first", "the median time from a client's first post to its first reply, in milliseconds, for the slowest fabtput"},
	{"kB/client", "how much the server's resident memory grew with each client of the second half; given from 16 clients on"},
}

func (g *group) serviceTable() table {
	t := g.table(false, serviceRow, g.name+" step", "clients", "requests/s", "MB/s", "p50 (us)", "p99 (us)", "p99.9 (us)", "first (ms)", "kB/client")
	t.Banded = true
	return t
}

func serviceRow(s *result.Step) []cell {
	figure := func(factor float64, of func(*result.Sample) float64) string { return median(s.Values(of), factor) }
	clients := none
	if len(s.Samples) > 0 {
		clients = strconv.Itoa(s.Samples[0].Get.Service.Clients)
	}
	return cells(clients, figure(1, result.Figure(work.MessageRate)), figure(1e-6, result.Figure(work.Bandwidth)),
		figure(1e6, result.Figure(work.RoundTrip)),
		figure(1e6, slowReply),
		figure(1e6, func(x *result.Sample) float64 { return x.Latency.P999 }),
		figure(1e3, func(x *result.Sample) float64 { return x.Put.Service.FirstReply }),
		figure(1e-3, memoryPerClient))
}

func slowReply(x *result.Sample) float64 { return x.Latency.P99 }

func memoryPerClient(x *result.Sample) float64 { return float64(x.Get.Service.MemoryPerClient) }

// serviceCosts adds to a grid of rates what else decides between providers for a service.
func serviceCosts(variants []column, rows []*gridRow) table {
	t := table{Banded: true, Columns: variants, Caption: "The wait for a reply, and the server's memory for each client. Less is better."}
	for _, cost := range []struct {
		title  string
		factor float64
		of     func(*result.Sample) float64
	}{{"p99, us", 1e6, slowReply}, {"kB/client", 1e-3, memoryPerClient}} {
		for _, r := range rows {
			row := cells(r.name + " (" + cost.title + ")")
			for _, steps := range r.under {
				var values []float64
				if len(steps) == 1 && layoutOf(steps[0]) == services && steps[0].Result == result.OK && steps[0].Measure != "" {
					values = steps[0].Values(cost.of)
				}
				row = append(row, cell{Text: median(values, cost.factor)})
			}
			if slices.ContainsFunc(row[1:], func(c cell) bool { return c.Text != none }) {
				t.Rows = append(t.Rows, row)
			}
		}
	}
	return t
}

func serviceBench(x *result.Sample) string {
	line := fmt.Sprintf("%.6g MB/s %.6g ops/s %.0f p50-ns %.0f p99-ns %.0f p99.9-ns %.0f first-reply-ns", x.BytesPerSecond/1e6, x.OpsPerSecond,
		x.Latency.P50*1e9, x.Latency.P99*1e9, x.Latency.P999*1e9, x.Put.Service.FirstReply*1e9)
	if each := x.Get.Service.MemoryPerClient; each > 0 {
		line += fmt.Sprintf(" %d B/client", each)
	}
	return line
}
