"""Speed and accuracy, measured beside peers. Run each as `python -m benchmarks.NAME` from the repository's root."""

import os

# One thread for every peer, set before NumPy starts its own.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
