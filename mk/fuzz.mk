.PHONY: test-fuzz test-fuzz-double bench-fuzz

FUZZ_LIBFABRIC = $${FABT_FUZZ_LIBFABRIC-$$(scripts/libfabric-version.sh 2.6.0)}

# Short campaigns and the shipped programs on libfabric 2.6, each finding also as C.
test-fuzz: build
	library=$(FUZZ_LIBFABRIC) && FABT_BIN="$(CURDIR)/bin" FABT_FUZZ_LIBFABRIC=$$library \
		$(WITH_LIBFABRIC) $(MUST_RUN) $(GO) test -tags slow -count 1 -timeout 20m -v $(ARGS) ./test/fuzz

# The correct double raises no finding, and each planted fault is found among all features.
test-fuzz-double:
	$(WITH_LIBFABRIC) $(MUST_RUN) $(GO) test -count 1 -timeout 60m -v ./internal/engine/conform/fuzz -programs 100000 -seeds 3

# The rate and the memory of a long campaign on shm.
FUZZ_DURATION ?= 20m
bench-fuzz: build
	library=$(FUZZ_LIBFABRIC) && FABT_BIN="$(CURDIR)/bin" FABT_FUZZ_LIBFABRIC=$$library \
		$(WITH_LIBFABRIC) $(MUST_RUN) $(GO) test -tags slow -timeout 0 -run '^$$' -bench Campaign -benchtime 1x ./test/fuzz -duration $(FUZZ_DURATION)
