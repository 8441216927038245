package machine

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"fabt/internal/work"

	"al.essio.dev/pkg/shellescape"
)

// repeatCommand is a shell command that tries the attempt's step again, on the
// same nodes with the same payload.
func (s *State) repeatCommand(a *attempt) string {
	st, v := a.unit.step, s.variant(a.unit.step)
	words := slices.Concat(repeatEnv(a.end.inherited), []string{"fabtrun"}, s.Plan.Flags, s.repeatPlace(a.Nodes))
	if st.placed == nil {
		words = append(words, "--only", st.Name)
	}
	if v.Provider != "" {
		words = append(words, "--provider", v.Provider)
	}
	if ifaces := s.repeatIfaces(a); ifaces != "" {
		words = append(words, "--iface", ifaces)
	}
	if v.Library != "" {
		words = append(words, "--libfabric", v.Library)
	}
	return shellescape.QuoteCommand(append(words, "--seed", strconv.FormatUint(s.seed(a), 10)))
}

// repeatEnv restores the fabric's variables as the failing node had them.
func repeatEnv(env map[string]string) []string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if work.IsFabricVariable(name) {
			words = append(words, name+"="+env[name])
		}
	}
	if len(words) == 0 {
		return nil
	}
	return append([]string{"env"}, words...)
}

func (s *State) repeatPlace(nodes []string) []string {
	topology := &s.Options.Topology
	if topology.Launcher == "" && !topology.Server {
		if topology.Clients > 1 {
			return []string{"--clients", strconv.Itoa(topology.Clients)}
		}
		return nil
	}
	var hosts []string
	for _, node := range nodes {
		if host, _, _ := strings.Cut(node, twinMark); !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
	}
	if topology.Server && len(hosts) == 1 {
		return nil
	}
	words := []string{"--launcher", cmp.Or(topology.Launcher, "auto"), "--hosts", strings.Join(hosts, ",")}
	for _, arg := range topology.LauncherArgs {
		words = append(words, "--launcher-arg="+arg)
	}
	if topology.Listen != "" {
		words = append(words, "--listen", topology.Listen)
	}
	return words
}

func (s *State) repeatIfaces(a *attempt) string {
	ifaces, v := &s.Plan.Settings.Ifaces, s.variant(a.unit.step)
	first, labels := v.rail, []string{v.Device}
	if spansRails(*a.unit.step.Step) {
		labels = s.railsAtOnce(a.unit.step)
	}
	if len(ifaces.Hosts) == 0 {
		return strings.Join(labels, ",")
	}
	var items []string
	for _, node := range a.Nodes {
		for i, label := range labels {
			if device := ifaces.device(node, first+i, label); device != "" {
				items = append(items, node+"="+device)
			}
		}
	}
	return strings.Join(items, ",")
}
