import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from qmclib import agreement


def test_entropy_by_hand():
    assert_allclose(agreement.entropy([[1, 0, 0], [0.5, 0.25, 0.25]]), [0, 1.5])


def test_conditional_entropy_weights_each_situation_by_its_share():
    # A quarter of the observations are a coin toss, the rest are certain, and one cell is empty.
    assert_allclose(agreement.conditional_entropy([[1, 1], [6, 0], [0, 0]]), 0.25)


def test_the_partners_own_partition_is_worth_a_bit_and_an_unrelated_one_nothing():
    tables = [[[5, 0], [0, 5]], [[1, 3], [2, 6]]]
    assert_allclose(agreement.mutual_information(tables), [1, 0], atol=1e-12)


def test_the_likelihoods_of_all_possible_counts_sum_to_one():
    counts = [r for r in itertools.product(range(5), repeat=3) if sum(r) == 4]
    assert_allclose(agreement.likelihood([0.3, 0.7, 0], counts).sum(), 1)
    assert_allclose(agreement.likelihood([0.5, 0.5], [2, 1]), 3 / 8)


def test_figure_5_is_beta_3_2_and_peaks_at_two_thirds():
    x = np.linspace(0, 1, 301)
    density = agreement.posterior_density(np.c_[x, 1 - x], [2, 1])
    assert_allclose(density, stats.beta(3, 2).pdf(x))
    assert_allclose(x[density.argmax()], 2 / 3)


@pytest.mark.parametrize("counts", [[0, 0], [2, 1], [400, 300], [2, 0, 3]])
def test_the_posterior_integrates_to_one_and_has_the_stated_mean(counts):
    nodes, weights = np.polynomial.legendre.leggauss(200)
    u, area = (nodes + 1) / 2, weights / 2
    p = np.c_[u, 1 - u]
    if len(counts) == 3:
        area = np.outer(area * (1 - u), area).ravel()
        p = np.c_[
            u.repeat(200), np.outer(1 - u, u).ravel(), np.outer(1 - u, 1 - u).ravel()
        ]
    mass = area * agreement.posterior_density(p, counts)
    assert_allclose(mass.sum(), 1)
    assert_allclose(mass @ p, agreement.posterior_mean(counts))


def test_equation_7_is_the_mean_agreement_of_teams_drawn_from_the_posterior():
    counts, rng = np.array([[2, 1, 0], [0, 0, 0], [5, 0, 1]]), np.random.default_rng(0)
    sample = agreement.probability(
        np.stack([rng.dirichlet(r + 1, 50_000) for r in counts], axis=1)
    )
    error = sample.std() / np.sqrt(len(sample))
    assert abs(agreement.expected_agreement(counts) - sample.mean()) < 4.5 * error


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("posterior_mean", [[2, -1]], "negative"),
        ("posterior_mean", [[2, np.nan]], "holds nan"),
        ("posterior_mean", [3], "for each action"),
        ("posterior_density", [[0.5, 0.5], [1, 2, 3]], "2 actions but counts has 3"),
        ("likelihood", [[0.5, 0.6], [1, 2]], "sums to 1.1"),
        ("expected_agreement", [[[2, 1]]], "at least 2"),
        ("conditional_entropy", [[1, 2]], "row for each situation"),
        ("mutual_information", [[[0, 0], [0, 0]]], "only zeros"),
    ],
)
def test_bad_counts_are_refused(name, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        getattr(agreement, name)(*arguments)
