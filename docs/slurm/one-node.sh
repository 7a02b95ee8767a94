#!/bin/bash
# sbatch one-node.sh MANIFEST DIR
#SBATCH --cpus-per-task=16 --time=4:00:00

# If the time runs out, submit it again: it goes on from where it was.
pysentrack evaluate "$1" -o "$2" --jobs "$SLURM_CPUS_PER_TASK"
