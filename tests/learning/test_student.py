import math
import random

import numpy as np
import pytest

import qmclib as qm
from qmclib.learning.sharing_loop import learn_by_sharing
from qmclib.learning.student import as_formula

WORLD = qm.maze("S....\n....G", noise=0.2)
TABLE = np.ones(5)


def weights(**settings):
    return qm.train(WORLD, qm.ProfitSharing(**settings), steps=2000, runs=3).weights


def test_a_students_formulas_learn_what_the_built_in_ones_do_in_the_same_loop():
    def share_of(part, whole):
        return part / whole

    mine = weights(
        credit=lambda x, w: 4**-x, value=lambda w, n_r, n_a: share_of(n_r, n_a) * w
    )
    assert mine == pytest.approx(qm.train(WORLD, qm.QMC(), steps=2000, runs=3).weights)
    assert len(learn_by_sharing.signatures) == 1


def test_a_function_is_compiled_again_only_when_what_it_reads_has_changed():
    scope = {"math": math, "table": np.ones(2)}
    exec("def credit(x, w): return math.pow(ratio, x) if x > 5 else table[0]", scope)
    scope["ratio"] = 0.5
    first = as_formula("credit", scope["credit"])
    assert as_formula("credit", scope["credit"]) is first
    scope["ratio"] = 0.25
    assert as_formula("credit", scope["credit"])(6, 9, 0) == 0.25**6
    scope["table"][0] = 7
    assert as_formula("credit", scope["credit"])(0, 9, 0) == 7


def test_a_function_may_have_a_default_argument():
    mine = weights(credit=lambda x, w, ratio=0.6: ratio**x)
    assert mine == pytest.approx(weights(credit=qm.geometric(0.6)))


def test_a_closure_follows_its_variable():
    for ratio in 0.3, 0.6:
        assert weights(credit=lambda x, w: ratio**x) == pytest.approx(  # noqa: B023
            weights(credit=qm.geometric(ratio))
        )


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"credit": lambda x, w: -1}, "returns -1"),
        ({"credit": lambda x, w: math.nan}, "returns nan"),
        ({"credit": lambda x, w: None}, "returns None"),
        ({"credit": lambda x, w: 1 / x}, "fails for .* division by zero"),
        ({"credit": lambda x: 1}, "positional argument"),
        ({"credit": 0.5}, "must be a def or a lambda"),
        ({"credit": qm.geometric}, "with its brackets"),
        ({"credit": lambda x, w: float(open.__name__.count("o"))}, "does not compile"),
        ({"credit": lambda x, w: 4 ** -int(x)}, "write whole numbers as floats"),
        ({"credit": lambda x, w: 1 / 3 ** int(x)}, "write whole numbers as floats"),
        ({"credit": lambda x, w: random.random()}, "draw no random ones"),
        ({"credit": lambda x, w: 5 - x}, "negative, NaN or overflowing share"),
        ({"credit": lambda x, w: math.sqrt(5 - x)}, "negative, NaN or overflowing share"),
        ({"value": lambda weight, n_r, n_a: 30 - n_a}, "negative, NaN or overflowing Q"),
        ({"value": lambda weight, n_r, n_a: math.exp(weight)}, "overflowing Q"),
        ({"value": lambda weight, n_r, n_a: math.log(weight)}, "for the initial weight"),
    ],
)
def test_a_bad_function_gets_a_short_error(settings, cause):
    with pytest.raises((ValueError, TypeError), match=cause) as caught:
        weights(**settings)
    assert len(str(caught.value)) < 400


def test_an_index_out_of_range_is_an_error_and_not_a_crash():
    with pytest.raises(ValueError, match="an index past the end"):
        weights(credit=lambda x, w: TABLE[int(x)])
