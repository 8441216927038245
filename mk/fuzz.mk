.PHONY: test-fuzz-double

# The correct double raises no finding, and each planted fault is found among all features.
test-fuzz-double:
	$(WITH_LIBFABRIC) $(MUST_RUN) $(GO) test -count 1 -timeout 60m -v ./internal/engine/conform/fuzz -programs 100000 -seeds 3
