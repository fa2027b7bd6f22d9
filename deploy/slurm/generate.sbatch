#!/usr/bin/env bash
# One zip for each task of a Slurm array:
#
#   sbatch --array=0-99 --cpus-per-task=16 generate.sbatch 100 /shared/prints fingerprints --seed 1 --count 1000000
#
# The arguments are the number of shards, their folder, and then those of `ridgesmith generate`. The number is
# not taken from the array, so that a part of it can be submitted again. A task that is requeued carries on,
# and one that has finished does nothing. See docs/cluster.md.
#
#SBATCH --job-name=ridgesmith
#SBATCH --output=ridgesmith-%A_%a.log
#SBATCH --open-mode=append
#SBATCH --requeue
#SBATCH --mem-per-cpu=512M
set -euo pipefail

if (($# < 3)) || [[ -z ${SLURM_ARRAY_TASK_ID:-} ]]; then
  echo "usage: sbatch --array=0-LAST generate.sbatch SHARDS FOLDER GENERATE_ARGUMENTS..." >&2
  exit 2
fi
shards=$1 folder=$2
shift 2

exec ridgesmith generate "$@" --workers "${SLURM_CPUS_PER_TASK:-1}" \
  --shard "$SLURM_ARRAY_TASK_ID/$shards" --out "$folder/$(printf 'shard-%05d.zip' "$SLURM_ARRAY_TASK_ID")"
