"""Make the students' copies in assignments/release/ from assignments/source/, with nbgrader.

nbgrader works in a temporary folder, so that no gradebook is left in the repository.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

COURSE = Path(__file__).parent.parent / "assignments"


def nbgrader(course: Path, *arguments: str) -> None:
    """Run an nbgrader command in a course folder, and show its log only if it fails."""
    command = [sys.executable, "-m", "nbgrader", *arguments]
    done = subprocess.run(command, cwd=course, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"nbgrader {' '.join(arguments)} failed:\n{done.stderr}")


def generate(course: Path) -> None:
    """Set up a course in an empty folder: the source, its release and a gradebook."""
    shutil.copy(COURSE / "nbgrader_config.py", course)
    shutil.copytree(COURSE / "source", course / "source")
    nbgrader(course, "generate_assignment", "*")


def release(folder: Path) -> None:
    """Replace `folder` with the students' copies. If nbgrader fails, it is left as it was."""
    with tempfile.TemporaryDirectory() as scratch:
        generate(Path(scratch))
        if folder.exists():
            shutil.rmtree(folder)
        shutil.copytree(Path(scratch) / "release", folder)


if __name__ == "__main__":
    release(COURSE / "release")
    for path in sorted(COURSE.glob("release/*/*.ipynb")):
        print(path.relative_to(COURSE.parent))
