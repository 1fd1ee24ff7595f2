"""Clean copies of the repository and clean environments, as a new user or Binder has them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from tools.lessons import ROOT


def run(*command: Any, cwd: Path, **variables: str) -> str:
    env = os.environ | variables
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(
            f"{command} failed:\n{done.stdout[-4000:]}\n{done.stderr[-4000:]}"
        )
    return done.stdout


def copy_of_the_repository(folder: Path) -> Path:
    """The files that git would commit, as they are now."""
    listed = run(
        "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT
    )
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    return folder


def new_environment(folder: Path, python: str) -> dict[str, str]:
    """Make a virtual environment, and return the variables that put it first."""
    run(python, "-m", "venv", folder, cwd=folder.parent)
    return {"PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"}


def pythons() -> dict[str, str]:
    """An interpreter for each supported version on the PATH or under pyenv, oldest first."""
    found, pyenv = {}, Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    for version in "3.11", "3.12", "3.13", "3.14":
        name = f"python{version}"
        for path in [*pyenv.glob(f"versions/{version}.*/bin/{name}"), shutil.which(name)]:
            if path and subprocess.run([path, "-V"], capture_output=True).returncode == 0:
                found.setdefault(version, str(path))
    return found


def replay_binder(folder: Path) -> tuple[Path, dict[str, str]]:
    """Take repo2docker's steps without Docker. Return the home folder and its variables."""
    home = copy_of_the_repository(folder / "home")
    version = (home / "binder/runtime.txt").read_text().strip().removeprefix("python-")
    variables = new_environment(folder / "env", pythons().get(version, sys.executable))
    run(
        "pip",
        "install",
        "--quiet",
        "-r",
        "binder/requirements.txt",
        cwd=home,
        **variables,
    )
    run("binder/postBuild", cwd=home, **variables)
    return home, variables
