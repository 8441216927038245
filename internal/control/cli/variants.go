package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fabt/internal/control/machine"
)

// mostOfAKind bounds the providers, the devices and the libraries of a run, each of which every node probes.
const mostOfAKind = 64

// fabric reads the flags that say what the steps run on.
func (r *reader) fabric() machine.Settings {
	ifaces, err := machine.ParseIfaces(r.list("iface"))
	r.check("iface", err)
	settings := machine.Settings{Ifaces: ifaces}
	settings.Providers, settings.AllProviders = r.providers()
	for _, folder := range r.list("libfabric") {
		folder, err := libraryFolder(folder)
		r.check("libfabric", err)
		if slices.Contains(settings.Libraries, folder) {
			r.check("libfabric", fmt.Errorf("%s is given twice; to compare a library with itself, give a copy or a link", folder))
		}
		settings.Libraries = append(settings.Libraries, folder)
	}
	if max(len(settings.Providers), len(ifaces.Default), len(settings.Libraries)) > mostOfAKind {
		r.refuse("a run takes at most %d providers, and as many devices and libraries", mostOfAKind)
	}
	return settings
}

// providers reads a name, a list of names, or all.
func (r *reader) providers() (names []string, all bool) {
	if !r.given("provider") {
		return nil, false
	}
	for name := range strings.SplitSeq(r.String("provider"), ",") {
		name = strings.TrimSpace(name)
		switch {
		case name == "":
			r.check("provider", fmt.Errorf("%q has an empty name; write a list like tcp,shm", r.String("provider")))
		case slices.ContainsFunc(names, func(known string) bool { return strings.EqualFold(known, name) }):
			r.check("provider", fmt.Errorf("%s is given twice", name))
		}
		all, names = all || strings.EqualFold(name, "all"), append(names, name)
	}
	if !all {
		return names, false
	}
	if len(names) > 1 {
		r.check("provider", errors.New(`"all" cannot be combined with names`))
	}
	return nil, true
}

// libraryFolder also takes a prefix, or the library itself.
func libraryFolder(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if strings.ContainsAny(path, ":;") {
		return "", fmt.Errorf("the loader cannot search %q, which holds a colon or semicolon", path)
	}
	if info, err := os.Stat(path); err == nil && !info.IsDir() && strings.HasPrefix(info.Name(), "libfabric.so") {
		path = filepath.Dir(path)
	}
	for _, folder := range []string{path, filepath.Join(path, "lib"), filepath.Join(path, "lib64")} {
		if _, err := os.Stat(filepath.Join(folder, "libfabric.so.1")); err == nil {
			return folder, nil
		}
	}
	return path, nil // it may exist on other nodes only, and each agent checks its own
}
