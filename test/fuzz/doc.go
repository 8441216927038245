// Package fuzz runs the fuzzer on a real libfabric 2.6. Its tests have the build tag slow.
package fuzz
