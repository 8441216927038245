# `make run` builds fabt and runs its suite; `make test` tests it. Each installs
# libfabric first if the machine has none. The larger tests are in mk/.

PREFIX ?= /usr/local
GO ?= go
LINTER := .cache/golangci-lint-v2.15.0/golangci-lint
COMMIT ?= $(shell cat .commit 2>/dev/null || git describe --always --dirty --abbrev=12 --exclude='*' 2>/dev/null || echo unknown)
STAMP := -ldflags '-X fabt/internal/text/version.commit=$(COMMIT)'
WITH_LIBFABRIC := scripts/with-libfabric.sh
MUST_RUN := scripts/must-run.sh
# Every build tag in the tree, so that vet sees all the code.
TAGS := faults,cluster,verbs,bench,slow
RACE = $(shell $(GO) build -race -o /dev/null ./internal/text/version 2>/dev/null && echo -race)

.PHONY: build run test test-kills test-versions bench-status lint install clean

build:
	$(WITH_LIBFABRIC) $(GO) build $(STAMP) -o bin/ ./fabtget ./fabtput
	CGO_ENABLED=0 $(GO) build $(STAMP) -o bin/ ./fabtrun

run: build
	@bin/fabtrun $(ARGS)

# These start no goroutine, as test/layers checks, so the race detector would only slow them.
SERIAL := internal/control/machine internal/engine/wire internal/judge internal/report internal/result internal/text internal/work
# Tests of whole programs take longest and wait most, so they start first and the others run beside them.
CONCURRENT = $(filter-out $(SERIAL:%=fabt/%) $(addsuffix /%,$(SERIAL:%=fabt/%)),$(shell CGO_ENABLED=1 $(GO) list -e ./test/... ./...))
# The same holds for each of these campaigns against a double.
SERIAL_TEST := TestEachPlantedFaultIsFoundAndShrunk
test:
	$(WITH_LIBFABRIC) $(GO) test $(SERIAL:%=./%/...)
	$(WITH_LIBFABRIC) $(GO) test -run $(SERIAL_TEST) ./internal/engine/conform/fuzz
	@$(WITH_LIBFABRIC) scripts/without-kallsyms.sh $(GO) test $(RACE) -skip $(SERIAL_TEST) -p $$(($$(nproc) + 1)) $(CONCURRENT)

test-kills:
	FABT_KILLS=50 $(WITH_LIBFABRIC) $(MUST_RUN) $(GO) test -count 1 -v -run TestKillAndResume ./test/fabtrun

bench-status:
	$(WITH_LIBFABRIC) $(MUST_RUN) $(GO) test -run '^$$' -bench Status -benchtime 5x ./test/fabtrun

# The classic suite on other releases of libfabric, with the same build.
VERSIONS ?= 2.6.0
test-versions: build
	@[ -n "$(strip $(VERSIONS))" ] || { echo "VERSIONS names no release" >&2; exit 2; }
	for version in $(VERSIONS); do \
		library=$$(scripts/libfabric-version.sh $$version) || exit; \
		for provider in tcp 'tcp;ofi_rxm' shm 'udp;ofi_rxd' sockets; do \
			bin/fabtrun --libfabric "$$library" --provider "$$provider" --iface lo $(ARGS) || exit; \
		done; \
	done

lint: $(LINTER)
	$(WITH_LIBFABRIC) $(GO) vet -tags $(TAGS) ./...
	$(WITH_LIBFABRIC) $(LINTER) run ./...

$(LINTER):
	GOBIN="$(CURDIR)/$(@D)" $(GO) install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(subst golangci-lint-,,$(notdir $(@D)))

ROOT = $(DESTDIR)$(PREFIX)
install: build
	install -d "$(ROOT)/bin" "$(ROOT)/share/doc/fabt"
	install bin/fabtget bin/fabtput bin/fabtrun "$(ROOT)/bin"
	umask 022 && $(WITH_LIBFABRIC) $(GO) run ./packaging/generate "$(ROOT)/share"
	find README.md LICENSE docs batch expect -type f ! -name '*.go' -exec install -D -m 644 {} "$(ROOT)/share/doc/fabt/{}" ';'

clean:
	rm -rf bin dist .cache/programs

include $(wildcard mk/*.mk)
