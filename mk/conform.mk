.PHONY: test-conformance

# Known provider bugs, on the releases that have them and on those that mend them:
# the system's libfabric, and these too where micromamba can install them.
CONFORMANCE_VERSIONS ?= $(if $(shell command -v micromamba),1.22.0 2.0.0 2.1.0 2.3.1 2.4.0 2.6.0)
test-conformance: build
	libraries=; \
	for version in $(CONFORMANCE_VERSIONS); do libraries="$$libraries:$$(scripts/libfabric-version.sh $$version)" || exit; done; \
	FABT_BIN="$(CURDIR)/bin" FABT_LIBFABRICS="$$libraries" \
		$(WITH_LIBFABRIC) $(GO) test -tags slow -count 1 -timeout 30m -v $(ARGS) ./test/conformance
	$(WITH_LIBFABRIC) $(MUST_RUN) $(GO) test -tags slow -count 1 -v -run TestTheCOfEveryRoutineBuilds ./internal/engine/conform/cases
