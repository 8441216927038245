# Providers that no package carries, or that need a device. All targets need root.
.PHONY: test-providers test-verbs-suites test-verbs-conformance

# FABT_FULL_LIBFABRIC is the folder of a libfabric that has them.
test-providers: build
	FABT_BIN="$(CURDIR)/bin" $(WITH_LIBFABRIC) $(GO) test -tags slow -count 1 -timeout 60m -v $(ARGS) ./test/providers

test-verbs-suites: build
	STEADY=1 MEMORY=6144 LIMIT=3600 test/verbs/run.sh suites.sh $(ARGS)

test-verbs-conformance: build
	STEADY=1 test/verbs/run.sh reproducers.sh
	STEADY=1 LIMIT=7200 test/verbs/run.sh conformance.sh $(ARGS)
