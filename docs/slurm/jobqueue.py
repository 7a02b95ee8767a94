"""python jobqueue.py MANIFEST DIR WORKERS"""

import sys

from dask_jobqueue import SLURMCluster

import pysentrack as pst

manifest, folder, workers = sys.argv[1:]
with SLURMCluster(cores=1, memory="4GB", walltime="4:00:00") as cluster:
    cluster.scale(int(workers))
    evaluation = pst.evaluate(manifest, folder, scheduler=cluster)
sys.exit(2 if evaluation.errors else 0)
