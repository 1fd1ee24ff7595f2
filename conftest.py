import os

from hypothesis import settings

# nbval's kernels inherit this, and would compare a progress bar like any other output.
os.environ["TQDM_DISABLE"] = "1"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None
)
settings.load_profile("seeded")
