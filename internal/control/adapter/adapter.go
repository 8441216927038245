// Package adapter owns what the kernel says of a node's network interfaces and
// RDMA devices: their facts, and their counters. It loads no provider.
//
// Drivers differ in which files they have, so a file that cannot be read is a
// fact that is not known, and never an error.
package adapter

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"fabt/internal/result"
)

// Root is the folder that holds sys and run. The zero value is the node's own.
type Root string

const (
	// mostAdapters bounds a node's record. RDMA devices come first.
	mostAdapters = 128
	// A driver whose firmware is stuck blocks its readers for minutes.
	factsLimit    = 10 * time.Second
	countersLimit = 2 * time.Second
)

// List describes the RDMA devices, and the interfaces that have an address, but for loopback.
func (r Root) List() []result.Adapter {
	return within(factsLimit, func() []result.Adapter {
		all := slices.Concat(r.each(result.AdapterInfiniBand, r.infiniBand), r.each(result.AdapterCXI, r.cxi), r.interfaces())
		return all[:min(len(all), mostAdapters)]
	})
}

func (r Root) each(kind string, describe func(*result.Adapter)) []result.Adapter {
	var all []result.Adapter
	for _, name := range names(r.class(kind)) {
		a := result.Adapter{Name: name, Kind: kind}
		place(&a, r.class(kind, name, "device"))
		describe(&a)
		all = append(all, a)
	}
	return all
}

func (r Root) class(parts ...string) string {
	return filepath.Join(append([]string{"/", string(r), "sys/class"}, parts...)...)
}

// within gives the zero value for a reading that takes too long.
func within[T any](limit time.Duration, read func() T) (value T) {
	done := make(chan T, 1)
	go func() { done <- read() }()
	select {
	case value = <-done:
	case <-time.After(limit):
	}
	return value
}

func read(path ...string) string {
	content, _ := os.ReadFile(filepath.Join(path...))
	return strings.TrimSpace(string(content))
}

// number reads the one that a file starts with, as in "16.0 GT/s PCIe", or gives 0.
func number(path ...string) float64 {
	first, _, _ := strings.Cut(read(path...), " ")
	n, _ := strconv.ParseFloat(first, 64)
	return max(n, 0)
}

func names(path ...string) []string {
	entries, _ := os.ReadDir(filepath.Join(path...))
	var all []string
	for _, entry := range entries {
		all = append(all, entry.Name())
	}
	return all
}
