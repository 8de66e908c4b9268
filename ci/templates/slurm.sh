#!/usr/bin/env bash
# Checks a pool with a Slurm job array, and waits for the verdict. From a folder that the nodes
# share, with poolcheck on their PATH:
#   slurm.sh SHARDS check adapter.cpp --schedules 1000000000 --time 7200 [-- FLAGS]
set -euo pipefail

if [[ $1 == --as-shard ]]; then
  folder=$2 command=$3
  shift 3
  exec poolcheck "$command" --ci --jobs "${SLURM_CPUS_PER_TASK:-1}" --out "$folder" \
    --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" \
    --json "$folder/shard-$SLURM_ARRAY_TASK_ID.json" "$@"
fi

shards=$1
shift
mkdir -p poolcheck-out
folder=$(mktemp -d poolcheck-out/campaign-XXXXXX)
# A shard with a finding exits 1. The verdict is the merge's, which also notices a missing shard.
sbatch --wait --job-name=poolcheck --array="1-$shards" --cpus-per-task=4 \
  --output="$folder/shard-%a.log" "$0" --as-shard "$folder" "$@" || true
exec poolcheck merge "$folder"/shard-*.json --json "$folder/report.json"
