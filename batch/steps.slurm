#!/bin/bash
# Runs the suite one step at a time, with the script doing the synchronising.
# Each step is one launch of both roles, as Slingshot requires: rank 0 serves.
# The job's exit status is the run's. fabtrun must be on PATH.
#
#   sbatch batch/steps.slurm
#
# Give settings as FABTSUITE_* variables, which every command below reads.
#
#SBATCH --job-name=fabtrun-steps
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --time=15
#SBATCH --open-mode=append
set -o pipefail

export FABTSUITE_DIR=${FABTSUITE_DIR:-$PWD/fabtrun-$SLURM_JOB_ID}
steps=$(fabtrun list --format text | awk '$1 ~ /^[0-9]+$/ {print $1}') || exit 2

stopped=
trap 'stopped=yes' TERM

for step in $steps; do
	[ -z "$stopped" ] || break
	# A failed step is on record, and the report gives the verdict.
	# shellcheck disable=SC2016 # each task expands its own rank
	srun --ntasks-per-node=1 --cpu-bind=none --kill-on-bad-exit=0 --export=ALL sh -c '
		if [ "$SLURM_PROCID" = 0 ]; then
			exec fabtrun server --step "$1" --clients $((SLURM_NTASKS - 1)) >/dev/null
		fi
		exec fabtrun client --step "$1"' sh "$step"
done

# With the id, an earlier run in the same directory cannot stand in for this one.
exec fabtrun report "$FABTSUITE_DIR" --run-id "${FABTSUITE_RUN_ID:-$SLURM_JOB_ID}"
