.PHONY: test-arm64

# The payload's NEON loops, under emulation.
test-arm64:
	scripts/install-packages.sh qemu-user
	GOARCH=arm64 CGO_ENABLED=0 $(GO) test -count 1 -exec qemu-aarch64 ./internal/engine/pattern
