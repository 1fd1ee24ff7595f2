import io

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import qmclib as qm

GRID = {
    "noise": [0, 0.3],
    "learner": {"mine": qm.QMC(credit=lambda x, w: 2**-x), "Q": qm.Sarsa()},
}


def test_a_sweep_has_a_row_per_setting_and_run_on_any_number_of_cores():
    def experiment(noise, learner):
        return qm.train(qm.maze("S..G", noise=noise), learner, steps=300, runs=3)

    table = qm.sweep(experiment, GRID, jobs=1)
    assert table.iloc[9:, :3].to_numpy().tolist() == [[0.3, "Q", run] for run in range(3)]
    assert table.score[9:].tolist() == experiment(0.3, qm.Sarsa()).score.tolist()
    assert table.equals(qm.sweep(experiment, GRID, jobs=2))
    pd.testing.assert_frame_equal(
        table, pd.read_csv(io.StringIO(table.to_csv(index=False)))
    )


def test_an_experiment_may_name_its_own_columns():
    table = qm.sweep(
        lambda pair: {"twice": np.multiply(pair, 2)}, {"pair": [(1, 2)]}, jobs=1
    )
    assert table.to_dict("list") == {"pair": [(1, 2)] * 2, "run": [0, 1], "twice": [2, 4]}


@pytest.mark.parametrize(
    ("result", "grid", "cause"),
    [
        ({"y": [1]}, {"x": "walls4"}, "a list of values for x"),
        ({"y": [1]}, {"x": []}, "no values for x"),
        ({"y": [1]}, {"x": range(10**12)}, "the limit is"),
        (0.5, {"x": [1]}, "one number for each run"),
        ({"y": [1], "z": [1, 2]}, {"x": [1]}, "one number for each run"),
        ({"x": [1]}, {"x": [1]}, "must all differ"),
    ],
)
def test_a_bad_sweep_is_refused(result, grid, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        qm.sweep(lambda x: result, grid, jobs=1)


def test_intervals_agree_with_scipy():
    a, b, c = np.random.default_rng(0).normal(size=(3, 12))
    welch = stats.ttest_ind(a, 3 * b[:5], equal_var=False).confidence_interval()
    assert qm.difference(a, 3 * b[:5])[1:] == pytest.approx(welch)
    paired = stats.ttest_rel(a, c).confidence_interval()
    assert qm.difference(a, c, paired=True)[1:] == pytest.approx(paired)
    assert qm.difference([2, 2], [1, 1]) == (1, 1, 1)
    with pytest.raises(ValueError, match="at least two runs"):
        qm.estimate([1])
    with pytest.raises(ValueError, match="NaN"):
        qm.estimate([1, np.nan])
