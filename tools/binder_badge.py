"""Print the Binder link and badge for this repository's git remote."""

import re
import subprocess
import sys
from urllib.parse import quote

LESSON = quote("notebooks/00_start_here.ipynb", safe="")
REMOTE = (
    r"(?:\w+://)?(?:[^@/]+@)?(?P<host>[\w-]+(?:\.[\w-]+)+)(?::\d+(?=/))?[:/](?P<path>.+)"
)


def launch_link(remote: str) -> str:
    """The link for an https or ssh remote. A user name or token in it is left out."""
    if not (found := re.fullmatch(REMOTE, remote)):
        raise ValueError("the remote is not on a public host, so Binder cannot fetch it")
    host, path = found["host"], found["path"].strip("/").removesuffix(".git")
    known = {"github.com": f"gh/{path}", "gitlab.com": f"gl/{quote(path, safe='')}"}
    source = known.get(host, f"git/{quote(f'https://{host}/{path}.git', safe='')}")
    return f"https://mybinder.org/v2/{source}/HEAD?labpath={LESSON}"


if __name__ == "__main__":
    git = subprocess.run(
        ["git", "remote", "get-url", "origin"], capture_output=True, text=True
    )
    if git.returncode:
        sys.exit(
            "There is no remote named origin: push the repository to a public host first."
        )
    try:
        link = launch_link(git.stdout.strip())
    except ValueError as error:
        sys.exit(f"No link: {error}.")
    print(f"{link}\n\n[![Open on Binder](https://mybinder.org/badge_logo.svg)]({link})")
