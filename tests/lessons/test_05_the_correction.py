from functools import cache

import numpy as np
import pytest

import qmclib as qm
from tools.lessons import load

PAIR = qm.ProfitSharing, qm.QMC
SEED = 11


def at_doors(method, *, weight=100, steps=2000, runs=200, **doors):
    learner = method(initial_weight=weight)
    return qm.train(qm.two_doors(**doors), learner, steps=steps, runs=runs, seed=SEED)


@cache
def scores(learner, noise, runs, steps=50_000):
    world = qm.maze(qm.SUTTON_MAZE, noise=noise)
    return qm.train(world, learner, steps=steps, runs=runs, seed=SEED).score


def test_the_counts_find_each_doors_chance_and_both_methods_the_better_door():
    plain, qmc = (at_doors(method, chances=(0.8, 0.2)) for method in PAIR)
    a, b = (qmc.times_rewarded / qmc.times_chosen)[:, 0].mean(axis=0)
    assert (a, b) == pytest.approx((0.8, 0.2), abs=0.04)
    assert 0.9 < plain.policy[:, 0, 0].mean() < qmc.policy[:, 0, 0].mean()


@pytest.mark.parametrize("chance", [0.5, 1])
def test_qmc_finds_the_better_door_sooner(chance):
    plain, qmc = (at_doors(method, chances=(0.8, chance)).score for method in PAIR)
    assert qm.difference(qmc, plain).low > 0


def test_with_equal_doors_the_methods_tie():
    for method in PAIR:
        score = at_doors(method, chances=(0.8, 0.8)).score.mean()
        assert score == pytest.approx(8, abs=0.05)


def test_profit_sharing_is_only_slow():
    plain = [
        at_doors(qm.ProfitSharing, steps=n, runs=60) for n in (2000, 20_000, 200_000)
    ]
    early, later, latest = (result.policy[:, 0, 0].mean() for result in plain)
    assert early < later < at_doors(qm.QMC).policy[:, 0, 0].mean()
    assert latest > 0.96


def test_the_episode_by_hand_is_the_librarys():
    assert load("05").run.values[-1, :2, 1].tolist() == [1.625, 9]


def test_roulette_on_averages_keeps_picking_the_worse_door():
    learner = qm.MonteCarlo(selection=qm.roulette(), initial_weight=10)
    policy = qm.train(qm.two_doors(), learner, steps=20_000, runs=20, seed=SEED).policy
    assert policy[:, 0, 1].mean() == pytest.approx(5 / 13, abs=0.01)


def test_forty_runs_cannot_settle_the_race():
    _, results = load("05").figure_3(0.2, runs=2000, seed=SEED + 20)
    plain, qmc = (result.score for result in results.values())
    leads = qm.difference(qmc.reshape(40, 50), plain.reshape(40, 50))
    assert np.mean(leads.mean > 0) > 0.7
    assert np.mean(leads.low > 0) < 0.5
    assert 2 < plain.std() / leads.mean.mean() < 6


def test_noise_takes_over_half_of_the_score_and_the_correction_wins_little_back():
    calm, noisy = (scores(qm.ProfitSharing(), *how) for how in [(0, 400), (0.2, 900)])
    loss = calm.mean() - noisy.mean()
    assert loss > calm.mean() / 2
    assert scores(qm.QMC(), 0.2, 900).mean() - noisy.mean() < loss / 5


def test_without_noise_qmc_starts_faster_and_the_two_end_alike():
    plain, qmc = (scores(method(), 0, 400) for method in PAIR)
    assert qmc.mean() == pytest.approx(plain.mean(), rel=0.03)
    assert qm.difference(*(scores(method(), 0, 600, 6000) for method in PAIR)).high < 0


def test_with_noise_qmc_is_slightly_better_and_the_rivals_much_better():
    plain, qmc = (scores(method(), 0.2, 900) for method in PAIR)
    assert qm.difference(qmc, plain).low > 0
    assert 1.07 < qmc.mean() / plain.mean() < 1.27
    gain = qmc.mean() - plain.mean()
    for rival in qm.MonteCarlo(), qm.QLearning():
        assert scores(rival, 0.2, 40).mean() - qmc.mean() > 2 * gain


@cache
def under_aliasing(method, ratio):
    world = qm.maze(qm.SUTTON_MAZE, sense="walls4")
    learner = method(credit=qm.geometric(ratio), initial_weight=1) if ratio else method()
    result = qm.train(world, learner, steps=16_000, runs=150, seed=SEED)
    return result.score.mean(), qm.exact.reward_per_step(world, result.policy).mean()


def test_under_aliasing_q_learning_collapses_and_monte_carlo_shrinks_when_frozen():
    assert max(under_aliasing(qm.QLearning, None)) < 0.03
    learning, frozen = under_aliasing(qm.MonteCarlo, 0.95)
    assert learning > 0.15
    assert frozen < 0.7 * learning
    learning, frozen = under_aliasing(qm.ProfitSharing, 0.8)
    assert frozen > 0.97 * learning


def test_under_aliasing_a_quarter_is_a_poor_ratio():
    for method in *PAIR, qm.MonteCarlo:
        assert under_aliasing(method, 0.25)[0] < 0.5 * under_aliasing(method, 0.8)[0]


def test_under_aliasing_the_leader_depends_on_the_ratio():
    for ratio, leader in (0.6, qm.QMC), (0.8, qm.ProfitSharing), (0.95, qm.ProfitSharing):
        assert max(PAIR, key=lambda method: under_aliasing(method, ratio)[0]) is leader


def test_the_initial_weight_matters_more_than_the_method():
    found = {
        weight: [
            scores(method(initial_weight=weight), 0, 100, 40_000).mean()
            for method in PAIR
        ]
        for weight in (1e-12, 1e-6, 1e-3, 1)
    }
    assert found[1e-3][0] + 0.03 < found[1e-3][1] < 0.6 * min(found[1e-6])
    assert max(found[1]) < 0.1
    assert np.mean(found[1e-12]) < np.mean(found[1e-6])


@pytest.mark.parametrize(
    ("reward", "takes_b"),
    [(20, [False, False]), (75, [True, False]), (95, [True, False]), (135, [True, True])],
)
def test_qmc_favours_the_larger_p_squared_times_reward(reward, takes_b):
    doors = {"chances": (0.9, 0.3), "rewards": (10, reward), "weight": 300, "steps": 5000}
    assert [at_doors(m, **doors).policy[:, 0, 1].mean() > 0.5 for m in PAIR] == takes_b
