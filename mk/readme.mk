# The README's commands that need a build, a cluster or time, in the lab. It needs root.
# `make test` runs the others.
.PHONY: test-readme

test-cluster: test-readme

test-readme: build lab-packages
	$(MUST_RUN) $(GO) test -tags cluster -count 1 -v -run TestInTheLab ./test/readme
