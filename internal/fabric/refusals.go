package fabric

// #include "binding.h"
import "C"

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"unsafe"

	"fabt/internal/text"
)

// Refusal says which requirement ruled out a core provider.
type Refusal struct{ Provider, Reason string }

// UnknownProviderError means that the library has no provider of the name, whatever the hardware.
type UnknownProviderError struct{ error }

// explain says why nothing fits the query.
func (q Query) explain() error {
	if err := q.deviceProblem(); err != nil {
		return err
	}
	var reasons []string
	for _, r := range Refusals(q) {
		reasons = append(reasons, r.Provider+" "+r.Reason)
	}
	switch {
	case slices.Equal(reasons, []string{q.Provider + " " + noRoom}):
		return fmt.Errorf("%s %s: %w", q.Provider, noRoom, syscall.ENOSPC)
	case reasons != nil:
		return fmt.Errorf("no provider of libfabric %s fits: %s", Version(), strings.Join(reasons, "; "))
	case q.Provider == "":
		return UnknownProviderError{fmt.Errorf("libfabric %s has no provider that matches FI_PROVIDER=%q", Version(), os.Getenv("FI_PROVIDER"))}
	}
	known := coreProviders("")
	return UnknownProviderError{fmt.Errorf("libfabric %s has no provider %q, only %s%s", Version(), q.Provider,
		strings.Join(known, ", "), text.Suggest(coreName(q.Provider), known))}
}

// deviceProblem says if the named device is down, or is nowhere to be found.
func (q Query) deviceProblem() error {
	if q.Iface == "" {
		return nil
	}
	node, err := readNetwork()
	if err != nil {
		return err
	}
	switch node.state(q.Iface) {
	case deviceUp:
		return nil
	case deviceDown:
		return fmt.Errorf("device %q is down", q.Iface)
	}
	// The name may be that of a domain, whose provider fails for another reason.
	anywhere := q
	anywhere.Iface = ""
	infos, err := anywhere.Matches()
	if len(infos) == 0 {
		return err
	}
	known := RDMADevices()
	for _, iface := range node.interfaces {
		known = append(known, iface.Name)
	}
	for _, info := range infos {
		if info.Device != "" && !slices.Contains(known, info.Device) {
			known = append(known, info.Device)
		}
	}
	return fmt.Errorf("this node has no device %q, only %s%s", q.Iface, strings.Join(known, ", "), text.Suggest(q.Iface, known))
}

// Refusals explains each core provider that q names or allows, but cannot use.
func Refusals(q Query) []Refusal {
	var refusals []Refusal
	for _, core := range coreProviders(os.Getenv("FI_PROVIDER")) {
		one := q
		if q.Provider == "" {
			one.Provider = core
		} else if !strings.EqualFold(coreName(q.Provider), core) {
			continue
		}
		if refusal := one.refusal(); refusal.Reason != "" {
			refusals = append(refusals, refusal)
		}
	}
	return refusals
}

// providerNames lists the library's core providers, and its layers and hooks.
func providerNames() (cores, layers []string) {
	infos, _ := getInfo("", nil, C.FI_PROV_ATTR_ONLY) // without a list there is nothing to explain
	for _, info := range infos {
		if name := info.Provider; strings.HasPrefix(name, "ofi_") || strings.HasPrefix(name, "off_") {
			layers = append(layers, name)
		} else if !slices.Contains(cores, name) {
			cores = append(cores, name)
		}
	}
	return cores, layers
}

// coreProviders lists the providers that a value of FI_PROVIDER lets through.
func coreProviders(filter string) []string {
	cores, _ := providerNames()
	filter, negated := strings.CutPrefix(strings.ToLower(filter), "^")
	named := strings.FieldsFunc(filter, func(r rune) bool { return r == ',' || r == ';' })
	return slices.DeleteFunc(cores, func(name string) bool { return filter != "" && slices.Contains(named, name) == negated })
}

// unknownLayer is the reason if the query names a layer that the library lacks.
func (q Query) unknownLayer() string {
	_, known := providerNames()
	for _, layer := range strings.Split(strings.ToLower(q.Provider), ";")[1:] {
		if !slices.Contains(known, layer) {
			return "names an unknown layer" + text.Suggest("ofi_"+strings.TrimPrefix(layer, "ofi_"), known)
		}
	}
	return ""
}

// refusal adds the requirements one by one, and names the first that fails.
func (q Query) refusal() Refusal {
	anywhere := q
	anywhere.Iface = ""
	if infos, _ := anywhere.Matches(); len(infos) > 0 { // an error counts as no match
		return q.deviceRefusal(infos)
	} else if reason := q.unknownLayer(); reason != "" {
		return Refusal{Provider: q.Provider, Reason: reason}
	}
	full := q.hints()
	defer C.fi_freeinfo(full)
	h := Query{Provider: q.Provider}.hints()
	defer C.fi_freeinfo(h)
	h.mode, h.ep_attr._type = ^C.uint64_t(0), C.FI_EP_UNSPEC
	*h.domain_attr = C.struct_fi_domain_attr{mr_mode: ^C.int(C.FI_MR_BASIC | C.FI_MR_SCALABLE)}
	for _, step := range []struct {
		reason string
		demand func()
	}{
		{q.absence(), func() {}},
		{"has no FI_EP_RDM endpoints", func() { h.ep_attr._type = full.ep_attr._type }},
		{"lacks FI_MSG", func() { h.caps |= full.caps & C.FI_MSG }},
		{"lacks FI_TAGGED", func() { h.caps |= full.caps & C.FI_TAGGED }},
		{"lacks FI_RMA", func() { h.caps |= full.caps & C.FI_RMA }},
		{"lacks one of " + capNames(q.Caps), func() { h.caps = full.caps }},
		{"needs a mode other than FI_CONTEXT and FI_CONTEXT2", func() { h.mode = full.mode }},
		{"needs an unsupported mr_mode", func() { h.domain_attr.mr_mode = full.domain_attr.mr_mode }},
		{"lacks FI_RM_ENABLED", func() { h.domain_attr.resource_mgmt = full.domain_attr.resource_mgmt }},
		{"lacks the message ordering", func() { h.tx_attr.msg_order = full.tx_attr.msg_order }},
	} {
		step.demand()
		infos, err := getInfo(q.Provider, h, 0)
		if err != nil {
			return Refusal{Provider: q.Provider, Reason: "fails in " + err.Error()}
		} else if !slices.ContainsFunc(infos, func(i *Info) bool { return q.admits(i.Provider) }) {
			return Refusal{Provider: q.Provider, Reason: step.reason}
		}
	}
	return Refusal{Provider: q.Provider, Reason: "lacks the threading or progress model"}
}

const noRoom = "finds too little room in /dev/shm for a region for each processor"

// absence is why a provider offers nothing at all. shm needs no device.
func (q Query) absence() string {
	if strings.EqualFold(q.Provider, "shm") {
		return noRoom
	} else if isFabric(q.Provider) {
		return "is no fabric that " + coreName(q.Provider) + " offers here"
	}
	return "finds no device"
}

func (q Query) deviceRefusal(infos []*Info) Refusal {
	if fits, _ := q.Matches(); len(fits) > 0 { // an error counts as no match
		return Refusal{}
	}
	var devices []string
	for _, info := range infos {
		if info.Quirks.Local || info.onIface(q.Iface) {
			return Refusal{Provider: q.Provider, Reason: fmt.Sprintf("cannot stand in for device %q, which is missing or down", q.Iface)}
		} else if !slices.Contains(devices, info.Device) {
			devices = append(devices, info.Device)
		}
	}
	reason := fmt.Sprintf("has no device %q, only %s", q.Iface, strings.Join(devices, ", "))
	return Refusal{Provider: q.Provider, Reason: reason}
}

func capNames(caps uint64) string {
	return C.GoString(C.fi_tostr(unsafe.Pointer(&caps), C.FI_TYPE_CAPS))
}
