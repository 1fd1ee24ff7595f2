"""The speed of qmclib beside its peers: `make bench`."""

import os

# The cores that were allowed before the benchmarks pinned themselves to one.
CORES = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else set()
