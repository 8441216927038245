# Tests across hosts, in a lab of namespaces. Both targets need root.
.PHONY: lab-packages test-cluster bench-orchestration

lab-packages:
	test/lab/install.sh

# One package at a time: the labs would compete for the processors.
test-cluster: build lab-packages
	go test -tags cluster -count 1 -p 1 -timeout 20m ./test/lab ./test/cluster

bench-orchestration: build lab-packages
	go test -tags cluster -run '^$$' -bench Orchestration -benchtime 2x ./test/cluster
