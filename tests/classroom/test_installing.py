"""Both routes to an install without a checkout: on the oldest Python here, and on the newest."""

import sys

import pytest

from tools.clean_install import copy_of_the_repository, new_environment, pythons, run
from tools.lessons import PATHS, ROOT

pytestmark = pytest.mark.classroom


def wheel(repository):
    run(sys.executable, "-m", "build", cwd=repository)
    return next(repository.glob("dist/*.whl"))


def git_url(repository):
    author = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for step in ["init"], ["add", "."], [*author, "commit", "-m", "All"]:
        run("git", *step, cwd=repository)
    return f"git+{repository.as_uri()}"


@pytest.mark.parametrize(("route", "age"), [(wheel, 0), (git_url, -1)])
def test_an_installed_copy_opens_the_lessons_and_keeps_a_students_work(
    route, age, tmp_path
):
    from tools.browser import serve

    variables = new_environment(tmp_path / "env", list(pythons().values())[age])
    install = "pip", "install", "--quiet", "--constraint", ROOT / "requirements.txt"
    run(
        *install,
        route(copy_of_the_repository(tmp_path / "source")),
        cwd=tmp_path,
        **variables,
    )

    mine = tmp_path / "class" / PATHS[1].name
    mine.parent.mkdir()
    mine.write_text("my work")
    with serve(tmp_path, ["qmclib", "lab", "class"], **variables) as server:
        names = [entry["name"] for entry in server.ask("/api/contents")["content"]]
    assert sorted(names) == [path.name for path in PATHS]
    assert mine.read_text() == "my work"
    run("jupyter", "execute", PATHS[0].name, cwd=mine.parent, **variables)

    # The library's own tests, against the installed copy.
    run(*install, "pytest", "hypothesis", "gymnasium", cwd=tmp_path, **variables)
    suite = copy_of_the_repository(tmp_path / "suite")
    (suite / "qmclib").rename(suite / "unused")
    parts = [
        f"tests/{part}"
        for part in ("worlds", "exact", "learning", "agreement", "display")
    ]
    run("python", "-m", "pytest", "-q", "-o", "addopts=", *parts, cwd=suite, **variables)
