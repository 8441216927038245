# The reports, read by programs that others wrote. Installing those needs root.
.PHONY: test-report bench-compare

PERF_VERSION := $(shell awk '$$1 == "golang.org/x/perf" { print $$2 }' go.mod)
BENCHSTAT := .cache/perf-$(PERF_VERSION)/benchstat
ACTIONLINT := .cache/actionlint/bin/actionlint

$(BENCHSTAT):
	GOBIN="$(CURDIR)/$(@D)" $(GO) install golang.org/x/perf/cmd/benchstat@$(PERF_VERSION)

test-report: build $(BENCHSTAT)
	scripts/install-packages.sh chromium fonts-dejavu-core junitparser
	if command -v micromamba >/dev/null; then \
		old=$$(scripts/libfabric-version.sh 1.22.0) && new=$$(scripts/libfabric-version.sh 2.6.0) || exit; \
		[ -x $(ACTIONLINT) ] || micromamba create -q -y -p "$(CURDIR)/.cache/actionlint" -c conda-forge actionlint || exit; \
		export FABT_AB_LIBRARIES="$$old:$$new"; \
	fi; \
	PATH="$(CURDIR)/$(dir $(BENCHSTAT)):$$PATH:$(CURDIR)/$(dir $(ACTIONLINT))" $(GO) test -tags slow -count 1 -p 1 ./internal/report ./test/report

# How often a comparison cries wolf or misses a slower link, in a lab of namespaces.
bench-compare: build lab-packages
	$(GO) test -tags cluster,bench -count 1 -v -timeout 1h ./test/report
