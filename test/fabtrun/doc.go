// Package fabtrun tests the built fabtrun as a user runs it, on this node and on
// real libfabric. testdata/script holds one scenario a file.
package fabtrun
