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
	st, settings := a.unit.step, &s.Plan.Settings
	words := slices.Concat(s.repeatEnv(a), []string{"fabtrun"}, s.Plan.Flags, s.repeatPlace(a.Nodes))
	if st.test == nil {
		words = append(words, "--only", st.Name)
	}
	if s.ready != nil {
		words = append(words, "--provider", s.ready.Provider)
	}
	if ifaces := s.repeatIfaces(a); ifaces != "" {
		words = append(words, "--iface", ifaces)
	}
	if library := settings.libraries()[st.library]; library != "" {
		words = append(words, "--libfabric", library)
	}
	return shellescape.QuoteCommand(append(words, "--seed", strconv.FormatUint(s.seed(a), 10)))
}

// repeatEnv restores the fabric's variables as the failing node had them.
func (s *State) repeatEnv(a *attempt) []string {
	node := s.byName[a.end.Failure.Node]
	if node == nil {
		return nil
	}
	var words []string
	for _, name := range slices.Sorted(maps.Keys(node.Env)) {
		if work.IsFabricVariable(name) {
			words = append(words, name+"="+node.Env[name])
		}
	}
	if len(words) == 0 {
		return nil
	}
	return append([]string{"env"}, words...)
}

func (s *State) repeatPlace(nodes []string) []string {
	topology := &s.Terms.Topology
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
	ifaces, rail := &s.Plan.Settings.Ifaces, a.unit.step.rail
	if len(ifaces.Hosts) == 0 {
		return s.rails()[rail]
	}
	var items []string
	for _, node := range a.Nodes {
		if device := ifaces.device(node, rail, s.rails()); device != "" {
			items = append(items, node+"="+device)
		}
	}
	return strings.Join(items, ",")
}
