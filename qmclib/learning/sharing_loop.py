"""The one loop behind Profit Sharing, QMC and Monte Carlo. They differ only in `value`."""

from typing import Any, NamedTuple

import numpy as np

from qmclib.engine import Draws, compiled, fraction
from qmclib.inputs import Floats, Ints
from qmclib.learning.formulas import Formula
from qmclib.learning.selection import choose
from qmclib.learning.stepping import Dynamics, Indices, state_after, take

MAX_TRAIL = 20_000_000


class Rules(NamedTuple):
    """What is known of every rule, as [run, observation, action]."""

    values: Floats  # Q
    weights: Floats  # ω
    times_rewarded: Ints  # n_r
    times_chosen: Ints  # n_a


class Method(NamedTuple):
    """A learner's settings, and room to work in."""

    ratio: float
    selection: int
    parameter: float  # of the selection
    once_per_episode: bool
    wheel: Floats  # [action]
    credits: Floats  # [w, x], f(x, w) for short episodes, worked out at first need
    last_paid: (
        Ints  # [observation, action], the number of the payout that last paid the rule
    )
    payouts: Ints  # [1], how many there have been


@compiled
def learn_by_sharing(
    world: Dynamics,
    credit: Formula,
    value: Formula,
    method: Method,
    rules: Rules,
    trail: Indices,
    lengths: Ints,
    states: Indices,
    draws: Draws,
    log: Indices,
) -> None:
    """Take one step of each run for each pair in draws[run, step], and log its outcome."""
    for run in range(len(draws)):
        state, w = states[run], lengths[run]
        for t in range(draws.shape[1]):
            observation = world.observations[state]
            action = act(
                value, method, rules, run, observation, fraction(draws[run, t, 0])
            )
            if w == MAX_TRAIL:
                raise ValueError(
                    "an episode passed the limit of 20,000,000 steps without a reward"
                )
            trail[w, 0], trail[w, 1] = observation, action
            w += 1

            u = fraction(draws[run, t, 1])
            log[run, t] = index = take(world, state, action, u)
            outcome = world.outcomes[index]
            if outcome["reward"] > 0:
                share(credit, value, method, rules, run, trail[:w], outcome["reward"])
            if outcome["reward"] > 0 or outcome["ends"]:
                w = 0
            state = state_after(world, outcome, u)
        states[run], lengths[run] = state, w


@compiled
def act(
    value: Formula, method: Method, rules: Rules, run: int, observation: Any, u: float
) -> Any:
    """Choose an action by its Q. Its n_a rises at once, so Q moves within an episode."""
    q = rules.values[run, observation]
    action = choose(q, method.selection, method.parameter, u, method.wheel)
    rules.times_chosen[run, observation, action] += 1
    revalue(value, rules, (run, observation, action))
    return action


@compiled
def share(
    credit: Formula,
    value: Formula,
    method: Method,
    rules: Rules,
    run: int,
    trail: Indices,
    reward: float,
) -> None:
    """Eq. 3: the rule chosen x steps before the last gains reward · f(x, w)."""
    method.payouts[0] += 1
    w = len(trail)
    for x in range(w):
        observation, action = trail[w - 1 - x, 0], trail[w - 1 - x, 1]
        rule = run, observation, action
        if method.last_paid[observation, action] != method.payouts[0]:
            method.last_paid[observation, action] = method.payouts[0]
            rules.times_rewarded[rule] += (
                1  # n_r rises once, however often the rule was used
            )
        elif method.once_per_episode:
            continue
        rules.weights[rule] += reward * credit_at(credit, method, x, w)
        revalue(value, rules, rule)


@compiled
def revalue(value: Formula, rules: Rules, rule: Any) -> None:
    """Bring a rule's Q up to date."""
    q = value(rules.weights[rule], rules.times_rewarded[rule], rules.times_chosen[rule])
    if not 0 <= q < 1e300:
        raise ValueError(
            "the value function gave a negative, NaN or overflowing Q during learning: it must "
            "return a number from 0 to 1e300 for every weight, n_r and n_a"
        )
    rules.values[rule] = q


@compiled
def credit_at(credit: Formula, method: Method, x: int, w: int) -> float:
    """f(x, w). A power costs as much as a whole step, so short episodes look it up."""
    short = w < len(method.credits)
    if short and not np.isnan(method.credits[w, x]):
        return method.credits[w, x]  # type: ignore[no-any-return]
    f = credit(x, w, method.ratio)
    if not 0 <= f < 1e150:
        raise ValueError(
            "the credit function gave a negative, NaN or overflowing share in a longer episode: "
            "it must return a number from 0 to 1e150 for every x from 0 to w - 1, whatever w is"
        )
    if short:
        method.credits[w, x] = f
    return f
