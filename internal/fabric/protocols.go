package fabric

import (
	"slices"
	"strings"
)

// protocols has the variables that switch a provider or layer to another way of moving
// data, by the name of the setting. Package catalog says which cases run under each.
var protocols = map[string]map[string][]string{
	"other-protocol": {
		"shm":     {"FI_SHM_DISABLE_CMA=1"},        // copies in segments
		"ofi_rxm": {"FI_OFI_RXM_USE_RNDV_WRITE=1"}, // its rendezvous writes
		"tcp":     {"FI_TCP_MAX_SAVED_SIZE=4096"},  // long tagged messages go by rendezvous
	},
	"low-limits": {
		"ofi_rxm": {"FI_OFI_RXM_BUFFER_SIZE=2048", "FI_OFI_RXM_SAR_LIMIT=32768"},
		"tcp":     {"FI_TCP_STAGING_SBUF_SIZE=0", "FI_TCP_PREFETCH_RBUF_SIZE=0"},
	},
	"short-queues": {
		"ofi_rxm": {"FI_OFI_RXM_MSG_RX_SIZE=16", "FI_OFI_RXM_MSG_TX_SIZE=16"}, // those of its core provider
	},
}

// SwitchProtocols must precede the process's first Find. It sets every provider's
// variables, since which one will serve is not known yet.
func SwitchProtocols(setting string) error {
	for _, assignments := range protocols[setting] {
		for _, assignment := range assignments {
			name, value, _ := strings.Cut(assignment, "=")
			if err := setVariable(name, value); err != nil {
				return err
			}
		}
	}
	return nil
}

// Switches is true if the setting changes something for the provider.
func (i *Info) Switches(setting string) bool {
	return slices.ContainsFunc(strings.Split(i.Provider, ";"), func(layer string) bool { return protocols[setting][layer] != nil })
}

// Settings gives the variables of each setting that changes something for the provider.
func (i *Info) Settings() map[string][]string {
	all := map[string][]string{}
	for setting, layers := range protocols {
		for layer := range strings.SplitSeq(i.Provider, ";") {
			all[setting] = append(all[setting], layers[layer]...)
		}
	}
	return all
}
