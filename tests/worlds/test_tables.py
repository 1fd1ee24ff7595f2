import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.toy_text.frozen_lake import MAPS, FrozenLakeEnv

import qmclib as qm
from tests.strategies import dense

TAXI = max(name for name in gym.registry if name.startswith("Taxi-"))


def chain(**changes):
    """0 → 1 → 2, which is terminal, and a state 3 that nothing leads to and that has no row."""
    transitions, rewards = np.zeros((2, 4, 1, 4))
    transitions[0, 0, 1] = transitions[1, 0, 2] = rewards[1, 0, 2] = 1
    for name, array in [("p", transitions), ("r", rewards)]:
        for place, value in changes.pop(name, {}).items():
            array[place] = value
    return qm.World.from_arrays(transitions, rewards, **{"terminal": [2]} | changes)


def test_only_reachable_states_are_validated():
    world = chain(p={(3, 0, 0): np.nan, (2, 0, 0): -4})
    assert world.reachable.tolist() == [True, True, False, False]
    assert qm.exact.optimal_values(world, discount=0.5) == pytest.approx([0.5, 1, 0, 0])


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"p": {(1, 0, 2): 0.9}}, r"transitions\[1, 0\] sums to 0.9"),
        ({"p": {(1, 0, 0): np.nan}}, r"transitions\[1, 0\] holds NaN"),
        ({"p": {(1, 0, 0): -1, (1, 0, 2): 2}}, "negative probability"),
        ({"r": {(0, 0, 1): np.nan}}, r"rewards\[0, 0\] holds nan"),
        ({"r": {(0, 0, 3): np.inf}}, "holds inf"),
        ({"p": {(1, 0, 2): 0, (1, 0, 0): 1}}, "no terminal state can be reached"),
        ({"start": 4}, "start holds 4"),
        ({"start": -1}, "start holds -1"),
        ({"start": 2}, "start is a terminal state"),
        ({"start": [0.5, 0.5]}, "4 probabilities"),
        ({"terminal": [9]}, "terminal holds 9"),
        ({"observations": [0, 1]}, "each of the 4 states"),
        ({"observations": [0, -1, 0, 0]}, "observations holds -1"),
        ({"observations": [0, 0.5, 0, 0]}, "whole numbers"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(changes, cause):
    with pytest.raises(ValueError, match=cause):
        chain(**changes)


def test_arrays_of_the_wrong_shape_are_refused():
    with pytest.raises(ValueError, match="must have the shape of transitions"):
        qm.World.from_arrays(np.ones((1, 1, 1)), np.ones((1, 1)))
    with pytest.raises(ValueError, match="state, action, next state"):
        qm.World.from_arrays(np.eye(2), np.eye(2))


def test_a_world_keeps_no_hold_on_the_arrays_it_came_from():
    transitions, rewards = np.ones((2, 1, 1, 1))
    world = qm.World.from_arrays(transitions, rewards)
    rewards[:] = 5
    assert qm.exact.best_reward_per_step(world) == pytest.approx(1)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("FrozenLake-v1", {}),
        ("FrozenLake-v1", {"map_name": "8x8", "is_slippery": False}),
        ("CliffWalking-v1", {}),
        ("CliffWalking-v1", {"is_slippery": True}),
        (TAXI, {}),
        (TAXI, {"is_rainy": True}),
    ],
)
def test_the_best_policy_earns_in_gymnasium_what_the_solver_says(name, settings):
    env = gym.make(name, **settings).unwrapped
    world = qm.World.from_gymnasium(env)
    actions = qm.exact.optimal_policy(world, discount=1).argmax(axis=1)
    returns = np.zeros(300)
    for episode in range(len(returns)):
        (state, _), ended = env.reset(seed=episode), False
        while not ended:
            state, reward, ended, _, _ = env.step(int(actions[state]))
            returns[episode] += reward
    exact = world.start @ np.nan_to_num(qm.exact.optimal_values(world, discount=1))
    assert exact == pytest.approx(returns.mean(), abs=4 * returns.std() / 300**0.5 + 1e-9)


def test_q_learning_walks_the_cliff_in_13_steps():
    world = qm.World.from_gymnasium(gym.make("CliffWalking-v1"))
    q = qm.train(world, qm.QLearning(rate=0.5, discount=1), steps=30_000, runs=3).values
    assert q[:, 36].max(axis=1) == pytest.approx([-13] * 3)
    with pytest.raises(ValueError, match="negative reward"):
        qm.train(world, qm.QMC())


@pytest.mark.parametrize("size", MAPS)
def test_a_pasted_frozen_lake_has_its_dynamics(size):
    ours = dense(qm.maze(MAPS[size], noise=2 / 3))
    theirs = dense(qm.World.from_gymnasium(gym.make("FrozenLake-v1", map_name=size)))
    for mine, other, scale in zip(ours, theirs, [1, 1, 10], strict=True):
        assert mine == pytest.approx(scale * other[:, ::-1])


class Generous(FrozenLakeEnv):
    def step(self, action):
        state, reward, *rest = super().step(action)
        return state, reward + 1, *rest


@pytest.mark.parametrize(
    ("env", "cause"),
    [
        (gym.make(TAXI, fickle_passenger=True), "fickle passenger"),
        (gym.wrappers.ClipReward(gym.make("CliffWalking-v1"), -1, 0), "ClipReward"),
        (Generous(), "outside the environment's table"),
        (gym.make("Blackjack-v1"), "no toy-text table"),
    ],
)
def test_what_happens_outside_the_table_is_refused(env, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        qm.World.from_gymnasium(env)


def test_reading_an_environment_does_not_disturb_it():
    read, unread = gym.make("FrozenLake8x8-v1"), gym.make("FrozenLake8x8-v1")
    read.reset(seed=1), unread.reset(seed=1)
    qm.World.from_gymnasium(read)
    assert [read.step(2)[0] for _ in range(20)] == [unread.step(2)[0] for _ in range(20)]
