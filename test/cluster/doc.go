// Package cluster owns the tests of fabtrun across hosts, which run in the lab.
// They need root and the build tag "cluster": use make test-cluster.
package cluster
