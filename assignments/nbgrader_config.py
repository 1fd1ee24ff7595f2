"""nbgrader reads this when it is run in this folder. See docs/homework.md."""

import os
import sysconfig

c = get_config()  # noqa: F821

c.CourseDirectory.course_id = "qmclib"

# As in the lessons, an unsolved cell runs, and the check below it says what is missing.
c.ClearSolutions.code_stub = {"python": "# YOUR CODE HERE"}

# Time enough to compile the library on a slow machine, but not to hang on an endless loop.
c.Execute.timeout = 180

# nbgrader gives no marks to a test cell that writes to stderr, as a progress bar does.
os.environ["TQDM_DISABLE"] = "1"

# nbgrader calls `alembic` by name, which fails in an environment that is not activated.
os.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
