#!/bin/bash
# The counterpart of server.slurm, which explains the pair.
#
#   sbatch batch/client.slurm DIR
#
#SBATCH --job-name=fabtrun-client
#SBATCH --nodes=1
#SBATCH --exclusive
#SBATCH --time=45

# The other job may still be in the queue.
export FABTSUITE_JOIN_TIMEOUT=${FABTSUITE_JOIN_TIMEOUT:-30m}
exec fabtrun client --dir "${1:?usage: sbatch client.slurm DIR}" "${@:2}"
