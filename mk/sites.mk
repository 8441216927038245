# What sites have and CI does not run. Both targets need root.
.PHONY: test-nfs test-pbs

# The directory rendezvous, status, report and resume on real NFS, in a guest.
NFS_VERSIONS ?= 3 4.2
test-nfs: build
	STEADY=1 test/nfs/run.sh $(NFS_VERSIONS)

# batch/fabtrun.pbs under the OpenPBS that is installed at FABT_PBS_PREFIX.
test-pbs: build lab-packages
	[ -z "$$FABT_PBS_PREFIX" ] || scripts/install-packages.sh postgresql postgresql-contrib
	$(GO) test -tags cluster -count 1 -timeout 40m -v $(ARGS) ./test/pbs
