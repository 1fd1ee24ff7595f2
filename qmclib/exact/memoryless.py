"""The best that an agent can do if it acts on its present observation alone."""

from typing import Any

import numpy as np
from scipy.special import softmax

from qmclib.exact.chains import backup, chain_of, solver
from qmclib.exact.evaluation import random_policy, reward_per_step
from qmclib.exact.planning import best_actions
from qmclib.inputs import Floats, count
from qmclib.worlds import World


def best_memoryless_policy(world: World, *, starts: int = 16) -> Floats:
    """The best policy found for reward per step, as [observation, action].

    Under aliasing the problem is not convex, and one climb often stalls. So this climbs from
    several `starts`, always the same ones, and drops the worse half now and then.
    """
    policy, starts = random_policy(world), count("starts", starts, 1, 1000)
    seen = world.observations[world.reachable]
    if len(np.unique(seen)) == len(seen):
        policy[seen] = np.eye(world.n_actions)[best_actions(world)[0][world.reachable]]
        return policy

    logits = np.random.default_rng(0).normal(size=(starts, *policy.shape))
    logits[0] = 0
    while len(logits) > 1:
        logits, gain = _climb(world, logits, rounds=20)
        logits = logits[np.argsort(-gain)[: len(logits) // 2]]
    policy = softmax(_climb(world, logits, rounds=300)[0][0], axis=-1)
    tidy = np.where(policy < 1e-4, 0, policy)
    candidates = np.array([tidy / tidy.sum(axis=1, keepdims=True), policy])
    return np.asarray(candidates[reward_per_step(world, candidates).argmax()])


def _climb(world: World, logits: Floats, rounds: int) -> tuple[Floats, Floats]:
    """Raise the logits of better-than-average actions, by strides that grow while they help."""
    gain, advantage = _assess(world, logits)
    stride = 1 / (np.abs(advantage).max(axis=(1, 2)) + 1e-200)
    for _ in range(rounds):
        trial = logits + np.clip(stride[:, None, None] * advantage, -2, 2)
        trial = np.maximum(trial - trial.max(axis=-1, keepdims=True), -25)
        new_gain, new_advantage = _assess(world, trial)
        if np.allclose(new_gain, gain, rtol=1e-9, atol=0):
            break
        helps = new_gain > gain
        logits[helps], gain[helps] = trial[helps], new_gain[helps]
        advantage[helps] = new_advantage[helps]
        stride *= np.where(helps, 1.6, 0.4)
    return logits, gain


def _assess(world: World, logits: Floats) -> tuple[Floats, Floats]:
    """The reward per step of each policy, and the advantage [policy, observation, action].

    An advantage is averaged over the states behind an observation, as often as each is visited.
    """
    policy = softmax(logits, axis=-1)
    chain = chain_of(world, policy[:, world.observations], world.rewards)
    restarts, shape = chain.duration == 0, (len(policy), -1)
    solve = solver(
        chain, restarts, discount=1 - 1e-10
    )  # finite, even if an episode never ends
    visits = solve(1.0 * restarts, trans="T").reshape(shape)[:, :-1]
    reward = chain.reward.reshape(shape)
    gain = (visits * reward[:, :-1]).sum(axis=1) / visits.sum(axis=1)
    bias = solve((reward - gain[:, None]).ravel() * chain.duration).reshape(shape)

    worth, weight = np.zeros_like(policy), np.full((*policy.shape[:2], 1), 1e-300)
    behind: Any = slice(None), world.observations
    np.add.at(worth, behind, visits[..., None] * backup(world, world.rewards, bias))
    np.add.at(weight, behind, visits[..., None])
    return gain, (worth - (policy * worth).sum(axis=-1, keepdims=True)) / weight
