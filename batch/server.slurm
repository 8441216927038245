#!/bin/bash
# One of two jobs that meet through a shared directory; client.slurm is the other.
# Either may start first, and both exit with the run's verdict. This one prints the report.
#
#   sbatch batch/server.slurm DIR [FABTRUN FLAGS]
#   sbatch batch/client.slurm DIR
#
# Slingshot keeps jobs apart by default: use fabtrun.slurm there.
#
#SBATCH --job-name=fabtrun-server
#SBATCH --nodes=1
#SBATCH --exclusive
#SBATCH --time=45

# The other job may still be in the queue.
export FABTSUITE_JOIN_TIMEOUT=${FABTSUITE_JOIN_TIMEOUT:-30m}
exec fabtrun server --dir "${1:?usage: sbatch server.slurm DIR [FLAGS]}" "${@:2}"
