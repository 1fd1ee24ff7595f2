import numpy as np
import pytest

import qmclib as qm
from qmclib.display import case, check


@pytest.mark.parametrize(
    ("answer", "gives", "status"),
    [
        (..., 1, "unsolved"),
        ((1, ...), (1, 2), "unsolved"),
        (lambda: None, 1, "unsolved"),
        (0.1 + 0.2, 0.3, "right"),
        (0.1 + 0.2 - 0.3, 0, "right"),
        (np.array([1, 2]), [1, 2], "right"),
        ([0.3 - 0.1 - 0.2, 1], np.array([0, 1]), "right"),
        (" East", "east", "right"),
        ({"a": (1, 2)}, {"a": [1, 2]}, "right"),
        ([2, 1], {1, 2}, "right"),
        (4, lambda x: x > 3, "right"),
        (0, 1e-20, "wrong"),
        (np.nan, 1, "wrong"),
        (1, np.ones(2), "wrong"),
        ([1, 2, 3], [1, 2], "wrong"),
        ("4", lambda x: x > 3, "wrong"),
        ({"a": 1, "b": 2}, {"a": 1}, "wrong"),
        (lambda: 1 / 0, 1, "wrong"),
    ],
)
def test_verdicts(answer, gives, status):
    assert check(answer, case(gives=gives)).status == status


def test_a_wrong_answer_is_told_the_input_the_result_and_its_own_slip():
    cases = case(0, gives=0), case(3, gives=6, slips=[(9, "That is the square.")])
    assert repr(check(lambda x: x * x, *cases, hint="Double it.")) == (
        "Not yet. For (3), your function gives 9, but it should give 6.\nHint: That is the square."
    )


def test_a_wrong_value_is_not_told_the_right_one_and_stays_text():
    verdict = check("<b>", case(gives="east"))
    assert "east" not in verdict.message
    assert "&lt;b&gt;" in verdict._repr_html_()


def test_an_answer_cannot_spoil_the_inputs():
    trial = case([1, 2], gives=2)
    assert [check(list.pop, trial).status for _ in range(2)] == ["right", "right"]


def test_an_error_met_in_testing_an_answer_is_passed_on():
    assert "the maze has no goal" in check("S..", case(gives=qm.maze)).message
