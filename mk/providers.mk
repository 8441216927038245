# Providers that no package carries, or that need a device. Both targets need root.
.PHONY: test-providers test-verbs-suites

# FABT_FULL_LIBFABRIC is the folder of a libfabric that has them.
test-providers: build
	FABT_BIN="$(CURDIR)/bin" $(WITH_LIBFABRIC) $(GO) test -tags slow -count 1 -timeout 60m -v $(ARGS) ./test/providers

test-verbs-suites: build
	LIMIT=3600 test/verbs/run.sh suites.sh
