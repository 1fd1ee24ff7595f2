"""What a given policy achieves. A policy is [..., observation, action]; leading axes are kept."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from qmclib.exact.chains import Chain, chain_of, closed_classes, long_run, solver
from qmclib.inputs import Bools, Floats, distributions, number
from qmclib.worlds.world import World, reached, require_world


def random_policy(world: World) -> Floats:
    """The random walk: every action is equally likely, whatever the agent sees."""
    require_world(world)
    return np.full((world.n_observations, world.n_actions), 1 / world.n_actions)


def reward_per_step(world: World, policy: ArrayLike) -> Any:
    """The average reward per step in the long run, restarts included."""

    def gain(choices: Floats) -> Floats:
        return long_run(chain_of(world, choices, world.rewards))[0].reshape(
            len(choices), -1
        )[:, -1]

    return _for_each(world, policy, gain)


def steps_per_episode(world: World, policy: ArrayLike) -> Any:
    """The expected length of an episode: infinite if it may never end, or passes 1e11 steps."""

    def length(choices: Floats) -> Floats:
        steps = totals(world, choices, np.ones_like(world.rewards), 1.0)[:, -1]
        return np.where(steps < 1e11, steps, np.inf)

    return _for_each(world, policy, length)


def success_rate(world: World, policy: ArrayLike) -> Any:
    """The chance that an episode ends, and with a positive reward."""

    def chance(choices: Floats) -> Floats:
        paid = np.where(world.ends & (world.rewards > 0), 1.0, 0.0)
        return totals(world, choices, paid, 1.0)[:, -1]

    return _for_each(world, policy, chance)


def policy_values(world: World, policy: ArrayLike, *, discount: float = 0.95) -> Floats:
    """The expected discounted return until the episode ends, as [..., state]."""
    discount = number("discount", discount, 0, 1)
    return np.asarray(
        _for_each(world, policy, lambda c: state_values(world, c, discount))
    )


def state_values(world: World, choices: Floats, discount: float) -> Floats:
    """The values [policy, state] of choices[policy, state, action]."""
    values = totals(world, choices, world.rewards, discount)[:, :-1]
    if np.isnan(values[:, world.reachable]).any():
        raise ValueError(
            "an episode can go on for ever while rewards keep coming, so the return has no limit: "
            "use a discount below 1"
        )
    return values


def totals(world: World, choices: Floats, rewards: Floats, discount: float) -> Floats:
    """The discounted sum of `rewards` over an episode, as [policy, node]. NaN if it diverges."""
    chain = chain_of(world, choices, rewards)
    restarts = chain.duration == 0
    if discount < 1:
        return solver(chain, restarts, discount)(chain.reward).reshape(len(choices), -1)
    endless = _never_ends(chain, restarts)
    sums = solver(chain, restarts | endless)(chain.reward)
    if (paying := endless & (chain.reward != 0)).any():
        within = chain._replace(chance=chain.chance * ~restarts[chain.target]).matrix()
        within.eliminate_zeros()
        sums[reached(within.T, paying)] = np.nan
    return sums.reshape(len(choices), -1)


def _never_ends(chain: Chain, restarts: Bools) -> Bools:
    label = closed_classes(chain)
    return (label >= 0) & ~np.isin(label, label[restarts])


def _for_each(
    world: World, policy: ArrayLike, measure: Callable[[Floats], Floats]
) -> Any:
    """Apply `measure` to batches of [policy, state, action], small enough to keep memory flat."""
    shape = random_policy(world).shape
    policy = distributions("policy", policy)
    if policy.shape[-2:] != shape or policy.size == 0:
        raise ValueError(
            f"policy must be [..., observation, action], ending in {shape}, not {policy.shape}"
        )
    flat, batch = policy.reshape(-1, *shape), max(1, 200_000 // world.probabilities.size)
    parts = [
        measure(flat[i : i + batch, world.observations])
        for i in range(0, len(flat), batch)
    ]
    result = np.concatenate(parts).reshape(policy.shape[:-2] + parts[0].shape[1:])
    return result if result.ndim else float(result)
