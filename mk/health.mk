# The health suite, 100 times on a busy node, and its metrics through promtool. It needs root.
.PHONY: test-health
test-health: build lab-packages
	scripts/install-packages.sh prometheus
	LD_LIBRARY_PATH="$(SWEEP_LIBFABRIC)" $(GO) test -tags cluster -count 1 -timeout 40m -v -run Health ./test/cluster -health-runs 100
