package fabric

import (
	"os"
	"path/filepath"
	"strings"
)

// RDMADevices lists the node's RDMA hardware, whatever libfabric makes of it.
func RDMADevices() []string {
	var names []string
	for _, class := range []string{"infiniband", "cxi"} {
		entries, _ := os.ReadDir(filepath.Join(sysClass, class)) // absent without such hardware
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
	}
	return names
}

// emulated is true of a domain on an RDMA device that is software, such as Soft-RoCE's. That has a parent interface, or is on no bus.
func emulated(domain string) bool {
	exists := func(path ...string) bool {
		_, err := os.Stat(filepath.Join(path...))
		return err == nil
	}
	for _, name := range deviceNames(domain) {
		if device := filepath.Join(sysClass, "infiniband", name); name != "" && exists(device) {
			return exists(device, "parent") || !exists(device, "device")
		}
	}
	return false
}

// deviceNames lists what the kernel may call a domain's device. verbs and efa add the kind of endpoint to the name.
func deviceNames(domain string) []string {
	if at := strings.LastIndexByte(domain, '-'); at > 0 {
		return []string{domain, domain[:at]}
	}
	return []string{domain}
}
