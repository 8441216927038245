// Package version owns the version that all three programs report.
package version

// Set by the Makefile through the linker.
var (
	number = "0.1.0"
	commit = "unknown"
)

// Number is the release number. Agents of one run must agree on it.
func Number() string { return number }

// String is the release number with the commit it was built from.
func String() string { return number + " (commit " + commit + ")" }
