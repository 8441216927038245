.PHONY: bench test-verbs

# The figures of docs/performance.md. BENCH picks some by name, as `go test -run` does.
# Without FABT_BENCH_LIBFABRIC it measures on libfabric 2.6 where micromamba can install that.
BENCH ?= .
bench:
	library=$${FABT_BENCH_LIBFABRIC-$$(scripts/libfabric-version.sh 2.6.0 || true)}; \
	FABT_BENCH_LIBFABRIC=$$library $(WITH_LIBFABRIC) $(MUST_RUN) $(GO) test -tags bench -count 1 -timeout 30m -v -run '$(BENCH)' ./test/bench

# Every mode on verbs;ofi_rxm, and the counters of a lossy link, in a guest with Soft-RoCE.
test-verbs: build
	test/verbs/run.sh
	test/verbs/run.sh counters.sh

# The programs of the last release, built from git's history, against today's.
RELEASE := 11c810c
.PHONY: test-released
test-released:
	rm -rf .cache/release && mkdir -p .cache/release
	git archive $(RELEASE) | tar -x -C .cache/release
	$(MAKE) -C .cache/release build COMMIT=$(RELEASE)
	FABT_RELEASED_BIN="$(CURDIR)/.cache/release/bin" $(WITH_LIBFABRIC) $(MUST_RUN) $(GO) test -count 1 -v -run TestAgainstTheReleasedPrograms ./test/transfer
