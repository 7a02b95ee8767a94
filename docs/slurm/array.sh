#!/bin/bash
# bash array.sh MANIFEST DIR SHARDS
set -eu
export MANIFEST=$1 DIR=$2 SHARDS=$3

array=$(sbatch --parsable --array="1-$SHARDS" --time=4:00:00 <<'JOB'
#!/bin/bash
pysentrack evaluate "$MANIFEST" -o "$DIR" --shard "$SLURM_ARRAY_TASK_ID/$SHARDS"
JOB
)
sbatch --dependency="afterany:${array%%;*}" --time=0:30:00 <<'JOB'
#!/bin/bash
pysentrack merge "$DIR" -o "$DIR"
JOB
