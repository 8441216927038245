.PHONY: dist dist-source test-dist

NFPM := .cache/nfpm-v2.48.0/nfpm

$(NFPM):
	GOBIN="$(CURDIR)/$(@D)" $(GO) install github.com/goreleaser/nfpm/v2/cmd/nfpm@$(subst nfpm-,,$(notdir $(@D)))

# Packages depend on the system's libfabric, never on a site's.
dist: $(NFPM)
	rm -rf dist/root
	GOFLAGS="$$($(GO) env GOFLAGS) -trimpath" scripts/with-old-glibc.sh $(MAKE) install DESTDIR=dist/root PREFIX=/usr LIBFABRIC_PREFIX=/usr
	packaging/dist.sh $(NFPM)

# The committed source with its Go modules, which builds without a network.
dist-source:
	rm -rf dist/fabt-source
	mkdir -p dist/fabt-source
	git archive HEAD | tar -x -C dist/fabt-source
	echo $(COMMIT) >dist/fabt-source/.commit
	cd dist/fabt-source && $(GO) mod vendor
	tar -C dist -czf dist/fabt-source.tar.gz --owner=0 --group=0 fabt-source
	rm -r dist/fabt-source

# Each way of installing, as a user who is not root. It needs root to become one.
test-dist: dist
	test/dist/run.sh
