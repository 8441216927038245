// Package pbs tests batch/fabtrun.pbs under real OpenPBS, in the lab. Run it with `make test-pbs`.
package pbs
