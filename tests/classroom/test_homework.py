"""nbgrader hands out, collects and marks the homework, in a temporary course folder."""

import json
import re
from itertools import combinations

import nbformat
import numpy as np
import pytest

from tools.lessons import run_cell
from tools.release_assignments import COURSE, generate, nbgrader

pytestmark = pytest.mark.classroom

NAMES = ["aliasing", "correction", "agreement"]
each_assignment = pytest.mark.parametrize("name", NAMES)
SOLUTION = re.compile(r" *### BEGIN SOLUTION\n(.*?)### END SOLUTION", re.S)
HIDDEN = re.compile(r"### BEGIN HIDDEN TESTS\n(.*?)### END HIDDEN TESTS", re.S)

# Each passes the visible tests. The test that should catch it, the right text, the wrong.
MISTAKES = {
    "aliasing": ("test-belief", '(1 - beta) ** failed.count("R")', "1"),
    "correction": ("test-value", "(1 + len(lengths))", "(1 + bool(lengths))"),
    "agreement": ("test-step", "gradient, 0, 1)", "gradient, None, 1)"),
}
# Each submission costs a kernel, so nbgrader marks few. More numbers are run in this process.
SOLVER = {"aliasing": "7", "correction": "020451", "agreement": "9876543210"}
BLANK, MISTAKEN = "11", "12"


def read(name, kind="source"):
    text = (COURSE / kind / name / f"{name}.ipynb").read_text(encoding="utf-8")
    return nbformat.v4.to_notebook_json(json.loads(text))


def answered(name, number, **instead):
    """The student's copy, filled in with the solutions, or with other cells `instead`."""
    answers = {cell.id: cell.source for cell in read(name).cells}
    answers |= {"number": f'student_number = "{number}"', **instead}
    notebook = read(name, "release")
    for cell in notebook.cells:
        if cell.metadata.nbgrader.solution:
            cell.source = re.sub(r" *### \w+ SOLUTION\n?", "", answers[cell.id])
    return notebook


def run(notebook, skip=("experiment", "test-experiment", "results")):
    """Run a notebook in this process, and return its names."""
    names = {}
    for cell in notebook.cells:
        if cell.cell_type == "code" and cell.id not in skip:
            run_cell(cell.source, names)
    return names


def own_values(name, number):
    names = run(answered(name, number))
    return {key: value for key, value in names.items() if key.startswith("my_")}


def typed(name, number):
    """The personal answers for this number, as a student would type them."""
    return "\n".join(f"{k} = {v:.5f}" for k, v in own_values(name, number).items())


def mistaken(name):
    """One function is subtly wrong, and the personal values are the solver's."""
    test, right, wrong = MISTAKES[name]
    (cell,) = (c for c in read(name).cells if c.id == test.removeprefix("test-"))
    assert right in cell.source
    cells = {cell.id: cell.source.replace(right, wrong), "own": typed(name, SOLVER[name])}
    return answered(name, MISTAKEN, **cells)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    generate(folder)
    return folder


@pytest.fixture(scope="module")
def marks(course):
    """Automatic marks, as {(assignment, student): {test: points}}."""
    from nbgrader.api import Gradebook

    for name in NAMES:
        solver = SOLVER[name]
        handed_in = {
            solver: answered(name, solver, own=typed(name, solver)),
            BLANK: read(name, "release"),
        }
        if name == "correction":
            handed_in[MISTAKEN] = mistaken(name)
        for student, notebook in handed_in.items():
            folder = course / "submitted" / student / name
            folder.mkdir(parents=True)
            nbformat.write(notebook, folder / f"{name}.ipynb")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENBLAS_NUM_THREADS", "1")  # idle threads only burn time
        nbgrader(course, "autograde", "*")
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}", "qmclib") as book:
        return {
            (name, work.student.id): {
                grade.name: grade.auto_score
                for grade in work.notebooks[0].grades
                if grade.name.startswith("test-")
            }
            for name in NAMES
            for work in book.assignment_submissions(name)
        }


@each_assignment
def test_the_solution_gets_full_automatic_marks(marks, name):
    assert list(marks[name, SOLVER[name]].values()) == [2] * 5


@each_assignment
def test_the_blank_copy_gets_no_marks(marks, name):
    assert list(marks[name, BLANK].values()) == [0] * 5


def test_a_mistake_and_copied_values_lose_the_marks_for_those_parts(marks):
    points = marks["correction", MISTAKEN]
    lost = {test: got for test, got in points.items() if got != 2}
    assert lost == {"test-value": 0, "test-own": 0}


@each_assignment
def test_hidden_tests_catch_a_mistake_and_values_copied_from_another_number(name):
    names = run(mistaken(name))  # the visible tests pass
    tests = {cell.id: cell.source for cell in read(name).cells}
    for test in MISTAKES[name][0], "test-own":
        with pytest.raises(AssertionError, match="Not yet"):
            run_cell(tests[test], names)


@each_assignment
def test_the_points_are_those_of_the_rubric(name):
    cells = [cell.metadata.nbgrader for cell in read(name).cells]
    assert [cell.points for cell in cells if cell.grade] == [6, 2, 2, 2, 2, 2, 4]


def with_hidden_tests(name, number):
    notebook = read(name)
    (cell,) = (cell for cell in notebook.cells if cell.id == "number")
    cell.source = f'student_number = "{number}"'
    return notebook


@each_assignment
def test_the_hidden_tests_hold_for_a_class_whose_answers_all_differ(name):
    answers = []
    for number in 0, *range(20270001, 20270020):
        names = run(with_hidden_tests(name, number))
        answers.append([value for key, value in names.items() if key.startswith("my_")])
    assert not any(np.allclose(a, b, atol=3e-5) for a, b in combinations(answers, 2))


@each_assignment
@pytest.mark.parametrize("number", ["00417", "123456789012345678901"])
def test_the_whole_solution_runs_for_any_form_of_number(name, number):
    run(with_hidden_tests(name, number), skip=["results"])


@each_assignment
def test_typing_another_students_number_fails(name, tmp_path, monkeypatch):
    (tmp_path / "13" / name).mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "13" / name)
    with pytest.raises(AssertionError, match="another student's number"):
        run(with_hidden_tests(name, 7))


@each_assignment
def test_a_missing_student_number_is_asked_for(name):
    with pytest.raises(AssertionError, match="Set student_number"):
        run(read(name, "release"))


def test_the_committed_release_is_what_the_source_generates(course):
    committed, fresh = (
        {
            path.relative_to(root): path.read_bytes()
            for path in root.glob("release/*/*.ipynb")
        }
        for root in (COURSE, course)
    )
    assert len(committed) == len(NAMES)
    assert committed == fresh, "run `make assignments`"


@each_assignment
def test_the_release_holds_no_solution_hidden_test_or_output(name):
    for source, copy in zip(read(name).cells, read(name, "release").cells, strict=True):
        assert not copy.get("outputs")
        assert "nbgrader" not in copy.source
        if source.cell_type == "markdown" and source.metadata.nbgrader.solution:
            assert copy.source == "YOUR ANSWER HERE"
        else:
            public = HIDDEN.sub("", SOLUTION.sub("# YOUR CODE HERE", source.source))
            assert copy.source.split() == public.split()
            assert not re.search("SOLUTION|HIDDEN", copy.source)
        if source.cell_type == "code" and source.metadata.nbgrader.solution:
            assert SOLUTION.search(source.source)
        if source.id.startswith("test-"):
            assert HIDDEN.search(source.source)
