// Package sweep owns the tests of whole sweeps: on hosts in the lab, which need root
// and the build tag "cluster", and at scale with simulated transfers, under "bench".
// mk/sweep.mk runs them.
package sweep
