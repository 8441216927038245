# Tests across hosts, in a lab of namespaces. Both targets need root.
.PHONY: lab-packages test-cluster bench-orchestration

lab-packages:
	scripts/install-packages.sh iproute2 nftables procps bindfs slurmctld slurmd slurm-client munge \
		openssh-server openssh-client openssl mpich

# A lab spends most of its time waiting, so three run at once.
test-cluster: build lab-packages
	$(GO) test -tags cluster -count 1 -p 1 -parallel 3 -timeout 20m ./test/lab ./test/cluster

bench-orchestration: build lab-packages
	$(MUST_RUN) $(GO) test -tags cluster -run '^$$' -bench Orchestration -benchtime 2x ./test/cluster

# Real Slurm suspends classic, perf, faults and a sweep, each at ten random moments.
.PHONY: test-suspend
test-suspend: build lab-packages
	$(MUST_RUN) $(GO) test -tags cluster -count 1 -parallel 2 -timeout 40m -v -run Suspended ./test/cluster -suspensions 10

# Every operation on a link of 100 Mbit/s, one way and both ways.
.PHONY: bench-link
bench-link: build lab-packages
	$(MUST_RUN) $(GO) test -tags cluster -count 1 -v -run ShapedLink ./test/cluster -both-ways
