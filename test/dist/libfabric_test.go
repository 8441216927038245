// Package dist tests how a build finds its libraries. run.sh tests the packages.
package dist

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const withLibfabric = "../../scripts/with-libfabric.sh"

// machine is a fixture: a tree of empty libraries, and a PATH without any package manager or sudo.
type machine struct {
	t    *testing.T
	root string
}

func newMachine(t *testing.T) machine {
	m := machine{t, t.TempDir()}
	for _, tool := range strings.Fields("sh env sed paste sort dirname realpath printenv pkg-config cut tail uname") {
		path, err := exec.LookPath(tool)
		if err != nil && tool == "pkg-config" {
			t.Skip("these tests need pkg-config")
		}
		m.check(err)
		m.link(path, "tools/"+tool)
	}
	return m
}

func (m machine) check(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

// path makes the folder of a file.
func (m machine) path(name string) string {
	path := filepath.Join(m.root, name)
	m.check(os.MkdirAll(filepath.Dir(path), 0o755))
	return path
}

func (m machine) write(name, text string) { m.check(os.WriteFile(m.path(name), []byte(text), 0o755)) }

func (m machine) link(target, name string) { m.check(os.Symlink(target, m.path(name))) }

func (m machine) library(prefix, lib string) {
	m.write(prefix+"/include/rdma/fabric.h", "#define FI_MAJOR_VERSION 1\n#define FI_MINOR_VERSION 22\n#define FI_REVISION_VERSION 3\n")
	m.write(prefix+"/"+lib+"/libfabric.so", "")
	m.write(prefix+"/bin/fi_info", "")
}

// system gives pkg-config a library in the system's folder.
func (m machine) system(pc string) {
	m.write(pc, "libdir=/usr/lib64\nincludedir=/usr/include\nName: libfabric\nDescription: a fixture\nVersion: 1.11.0\n")
}

// run returns what a script says, with @ for the fixture's root there and in env.
func (m machine) run(script string, env ...string) (string, error) {
	cmd := exec.Command(script, "sh", "-c", `echo "ran with $CGO_CFLAGS $CGO_LDFLAGS"`)
	for _, entry := range append([]string{"PATH=@/tools", "SITE_OPT=@/opt", "PKG_CONFIG_LIBDIR=@/system"}, env...) {
		cmd.Env = append(cmd.Env, strings.ReplaceAll(entry, "@", m.root))
	}
	out, err := cmd.CombinedOutput()
	return strings.ReplaceAll(string(out), m.root, "@"), err
}

func (m machine) chooses(want string, env ...string) {
	m.t.Helper()
	out, err := m.run(withLibfabric, env...)
	if err != nil || !strings.HasPrefix(out, "Using libfabric "+want+".\nran with") {
		m.t.Errorf("%v: want %s, got %v\n%s", env, want, err, out)
	}
}

func TestTheSitesLibraryComesFirst(t *testing.T) {
	m := newMachine(t)
	m.system("system/libfabric.pc")
	const system = "1.11.0 in /usr/lib64 (the system's)"
	m.chooses(system)

	m.library("opt/amazon/efa", "lib64")
	m.chooses("1.22.3 in @/opt/amazon/efa/lib64 (Amazon's)")

	m.library("opt/cray/libfabric/1.9.0", "lib64")
	m.library("opt/cray/libfabric/1.15.2.0", "lib64")
	m.write("opt/cray/libfabric/2.0.0/lib64/libfabric.so", "") // without headers
	const cray = "1.22.3 in @/opt/cray/libfabric/1.15.2.0/lib64 (the newest of Cray's)"
	m.chooses(cray)
	m.chooses(cray, "LD_LIBRARY_PATH=:/usr/lib64:@/opt/cray/libfabric/2.0.0/lib64", "PKG_CONFIG_PATH=@/nothing")

	m.library("on path", "lib")
	m.link(m.path("on path/bin/fi_info"), "tools/fi_info")
	m.chooses("1.22.3 in @/on path/lib (beside fi_info)")

	m.library("a module", "lib")
	m.write("pc/libfabric.pc", "libdir="+m.root+"/opt/amazon/efa/lib64\nincludedir="+m.root+"/opt/amazon/efa/include\n"+
		"Name: libfabric\nDescription: a fixture\nVersion: 1.22.3\n")
	for _, setting := range []string{
		"LIBFABRIC_ROOT=@/a module", "EBROOTLIBFABRIC=@/a module/", "CMAKE_PREFIX_PATH=@/other:@/a module",
		"LD_LIBRARY_PATH=@/other/lib::@/a module/lib:@/on path/lib", "LIBRARY_PATH=@/a module/lib/", "CPATH=@/a module/include",
	} {
		name, _, _ := strings.Cut(setting, "=")
		m.chooses("1.22.3 in @/a module/lib (from "+name+")", setting)
	}
	m.chooses("1.22.3 in @/opt/amazon/efa/lib64 (from PKG_CONFIG_PATH)", "PKG_CONFIG_PATH=@/pc", "LIBFABRIC_ROOT=@/a module")
	m.chooses("1.22.3 in @/a module/lib (from LIBFABRIC_PREFIX)", "PKG_CONFIG_PATH=@/pc", "LIBFABRIC_PREFIX=@/a module")
	m.chooses(system, "PKG_CONFIG_PATH=@/pc", "LIBFABRIC_PREFIX=/usr")

	if out, err := m.run(withLibfabric, "LIBFABRIC_PREFIX=@/typo"); err == nil || !strings.Contains(out, "@/typo must hold") {
		t.Errorf("a wrong prefix gave %v\n%s", err, out)
	}
}

// The package managers and id are doubles.
func TestInstallingIsTheLastResort(t *testing.T) {
	for manager, want := range map[string]string{"apt-get": "libfabric-dev ", "dnf": "libfabric-devel", "zypper": "--non-interactive install libfabric-devel"} {
		m := newMachine(t)
		m.system("package.pc")
		m.write("system/other.pc", "")
		m.write("tools/"+manager, "#!/bin/sh\necho called \"$*\"; sed '' '"+m.root+"/package.pc' >'"+m.root+"/system/libfabric.pc'\n")

		m.write("tools/id", "#!/bin/sh\necho 1000\n")
		out, err := m.run(withLibfabric)
		if err == nil || !strings.Contains(out, want) || !strings.Contains(out, "as root") || strings.Contains(out, "called") {
			t.Errorf("%s without rights gave %v\n%s", manager, err, out)
		}

		m.write("tools/id", "#!/bin/sh\necho 0\n")
		m.library("module", "lib")
		m.chooses("1.22.3 in @/module/lib (from CPATH)", "CPATH=@/module/include")

		out, err = m.run(withLibfabric)
		if _, calls, _ := strings.Cut(out, "called"); err != nil || !strings.Contains(calls, want) || !strings.Contains(calls, "ran with") {
			t.Errorf("%s gave %v\n%s", manager, err, out)
		}
	}
}

// Only the fixture has this function, and it has no libfabric.pc.
func TestGoBuildsAgainstTheSitesLibrary(t *testing.T) {
	m := newMachine(t)
	m.library("my site", "lib64")
	m.write("my site/include/rdma/fabric.h", "int site_only(void);\n")
	m.write("site.c", "int site_only(void) { return 0; }\n")
	m.write("main.go", "package main\n// #cgo pkg-config: libfabric\n// #include <rdma/fabric.h>\nimport \"C\"\nfunc main() { C.site_only() }\n")
	for _, line := range [][]string{
		{"cc", "-shared", "-fPIC", "-o", m.path("my site/lib64/libfabric.so"), m.path("site.c")},
		// make test has set CGO_CFLAGS for another library.
		{"env", "-u", "CGO_CFLAGS", "LIBFABRIC_PREFIX=" + m.path("my site"), withLibfabric, "go", "build", "-o", m.path("program"), m.path("main.go")},
	} {
		if out, err := exec.Command(line[0], line[1:]...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", line, err, out)
		}
	}
	program, err := elf.Open(m.path("program"))
	m.check(err)
	defer func() { _ = program.Close() }()
	runpath, err := program.DynString(elf.DT_RUNPATH)
	m.check(err)
	if !slices.Contains(strings.Split(strings.Join(runpath, ":"), ":"), m.path("my site/lib64")) {
		t.Errorf("the RUNPATH is %q", runpath)
	}
}

// getconf is a double.
func TestPackagesNeverTakeANewGlibcSilently(t *testing.T) {
	m := newMachine(t)
	text, err := os.ReadFile("../../scripts/with-old-glibc.sh")
	m.check(err)
	m.write("scripts/copy.sh", string(text)) // away from the checkout's cache
	cat, err := exec.LookPath("cat")
	m.check(err)
	m.link(cat, "tools/cat")
	for _, c := range []struct {
		glibc, sysroot, says string
		runs                 bool
	}{
		{"2.36", "", "Put micromamba on PATH", false},
		{"2.36", "@/typo", "must hold usr/lib64/libc.so", false},
		{"2.36", "/", "this machine's glibc 2.36", true},
		{"2.28", "", "this machine's glibc 2.28", true},
	} {
		m.write("tools/getconf", "#!/bin/sh\necho glibc "+c.glibc+"\n")
		out, err := m.run(m.path("scripts/copy.sh"), "SYSROOT="+c.sysroot)
		if (err == nil) != c.runs || strings.Contains(out, "ran with") != c.runs || !strings.Contains(out, c.says) {
			t.Errorf("%+v gave %v\n%s", c, err, out)
		}
	}
}
