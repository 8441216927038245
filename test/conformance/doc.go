// Package conformance holds the suite, and the file of known bugs, to real
// releases of libfabric. `make test-conformance` runs it.
package conformance
