package cli

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"fabt/internal/engine/service"
	"fabt/internal/engine/transfer"
	"fabt/internal/result"
)

func serviceConfig(c transfer.Config) service.Config {
	return service.Config{Options: c.Options, Spec: c.Spec, CPUs: c.CPUs, Signals: c.Signals, Notify: c.Notify}
}

func getService(s transfer.Server) result.Outcome {
	return service.Server{Config: serviceConfig(s.Config), Total: s.Total, MaxMemory: s.MaxMemory}.Run()
}

func putService(c transfer.Client) result.Outcome {
	return service.Client{Config: serviceConfig(c.Config), Address: c.Address, Barrier: c.Barrier}.Run()
}

// serviceSummary is what a service adds to a program's line.
func serviceSummary(stats *result.Stats) string {
	s := &stats.Service
	if s.Clients == 0 {
		return ""
	}
	line := fmt.Sprintf(", %s requests (%.0f a second), clients: %d", humanize.Comma(s.Requests), stats.OpsPerSecond, s.Clients)
	if s.Lost > 0 {
		line += fmt.Sprintf(" (%d lost, %d returned)", s.Lost, s.Returned)
	}
	if s.FirstReply > 0 {
		line += fmt.Sprintf(", first reply in %.2f ms", s.FirstReply*1e3)
	}
	if s.MemoryPerClient > 0 {
		line += fmt.Sprintf(", %.0f kB for each", float64(s.MemoryPerClient)/1e3)
	}
	return line
}
