import os

from spack import spack_version_info
from spack.package import *

CHECKOUT = os.path.realpath(os.path.join(os.path.dirname(__file__), *[".."] * 4))


class Fabt(Package):
    """A libfabric RDMA test harness: it moves verified data on one node or across
    a Slurm or PBS job, and reports what works, how fast, and what broke."""

    # The recipe builds the repository that it is part of.
    git = "file://" + CHECKOUT

    version("main", branch="main")

    depends_on("libfabric@1.11:")
    depends_on("go@1.26:", type="build")
    depends_on("gmake", type="build")
    depends_on("pkgconfig", type="build")
    if spack_version_info >= (0, 23):
        depends_on("c", type="build")

    def setup_build_environment(self, env):
        # Spack's compiler wrapper would link an RPATH, which defeats --libfabric.
        env.set("SPACK_DTAGS_TO_ADD", "--enable-new-dtags")
        env.set("SPACK_DTAGS_TO_STRIP", "--disable-new-dtags")

    def install(self, spec, prefix):
        make("install", "PREFIX=" + prefix, "LIBFABRIC_PREFIX=" + spec["libfabric"].prefix)
