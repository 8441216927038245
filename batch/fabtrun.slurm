#!/bin/bash
# Runs the suite on a job's nodes: the first serves and the others are clients.
# The job's exit status is the run's. fabtrun must be on PATH.
#
#   sbatch -N3 batch/fabtrun.slurm [FABTRUN FLAGS]
#
#SBATCH --job-name=fabtrun
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --time=15
# Outlive a failed node, so that the report can name it.
#SBATCH --no-kill
#SBATCH --open-mode=append

# A requeued job has the same id, so it finds its run and continues.
export FABTSUITE_DIR=${FABTSUITE_DIR:-fabtrun-$SLURM_JOB_ID}

# With exec, the scheduler's TERM reaches fabtrun, which reports what it has.
exec fabtrun --launcher slurm "$@"
