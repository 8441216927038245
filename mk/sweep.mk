# Whole sweeps. The tests run in the lab, and need root.
.PHONY: test-sweep-quick test-sweep bench-sweep

# A sweep starts hundreds of programs, and Debian's libfabric 1.17 is slow to load.
SWEEP_LIBFABRIC = $$(scripts/libfabric-version.sh 2.6.0 || echo "$$LD_LIBRARY_PATH")
SWEEP_TEST = LD_LIBRARY_PATH="$(SWEEP_LIBFABRIC)" $(MUST_RUN) $(GO) test -tags cluster -count 1 -timeout 90m -v ./test/sweep

test-cluster: test-sweep-quick

test-sweep-quick: build lab-packages
	$(SWEEP_TEST) -run '^TestQuick'

test-sweep: build lab-packages
	$(GO) test -tags slow -timeout 60m ./internal/judge/sweep
	$(SWEEP_TEST)

# The transfers are simulated. 1,024 nodes need about 1 GB under TMPDIR.
SWEEP_NODES ?= 128,256,512,1024
bench-sweep: build lab-packages
	$(SWEEP_TEST) -run '^$$' -bench . -benchtime 5x
	$(MUST_RUN) $(GO) test -tags bench -run '^$$' -bench Simulated -benchtime 1x -timeout 2h ./test/sweep -nodes $(SWEEP_NODES)
