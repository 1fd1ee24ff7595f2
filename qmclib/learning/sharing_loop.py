"""The one loop behind Profit Sharing, QMC and Monte Carlo. They differ only in `value`."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qmclib.engine import Draws, compiled, fraction
from qmclib.inputs import Floats, Ints
from qmclib.learning.formulas import Formula
from qmclib.learning.selection import choose
from qmclib.learning.stepping import Dynamics, Indices, state_after, take

MAX_TRAIL = 20_000_000

# What is known of a rule: Q, ω, n_r, n_a, and the number of the payout that last paid it. An
# agent's rules stand in one row, where (observation, action) is observation · n_actions + action.
RULE = np.dtype(
    [("q", "f8"), ("weight", "f8"), ("n_r", "i8"), ("n_a", "i8"), ("last_paid", "i8")],
    align=True,
)
Rules = NDArray[Any]


class Method(NamedTuple):
    """A learner's settings, and room to work in."""

    ratio: float
    selection: int
    parameter: float  # of the selection
    once_per_episode: bool
    wheel: Floats  # [action]
    credits: Floats  # f(x, w), worked out at first need
    strides: tuple[int, int]  # of x and w in `credits`; 0 for one that f ignores
    payouts: Ints  # [1], how many there have been


@compiled
def learn_by_sharing(
    world: Dynamics,
    credit: Formula,
    value: Formula,
    method: Method,
    tables: Rules,
    trail: Indices,
    lengths: Indices,
    states: Indices,
    draws: Draws,
    log: Indices,
) -> None:
    """Take one step of each run for each pair in draws[run, step], and log its outcome."""
    for run in range(len(draws)):
        rules, state, w = tables[run], states[run], lengths[run]
        for t in range(draws.shape[1]):
            if w == MAX_TRAIL:
                raise ValueError(
                    "an episode passed the limit of 20,000,000 steps without a reward"
                )
            action, trail[w] = act(
                world, value, method, rules, state, fraction(draws[run, t, 0])
            )
            w = np.uint32(w + 1)

            u = fraction(draws[run, t, 1])
            log[run, t] = index = take(world, state, action, u)
            outcome = world.outcomes[index]
            if outcome["reward"] > 0:
                share(credit, value, method, rules, trail[:w], outcome["reward"])
            if outcome["reward"] > 0 or outcome["ends"]:
                w = np.uint32(0)
            state = state_after(world, outcome, u)
        states[run], lengths[run] = state, w


@compiled
def act(
    world: Dynamics, value: Formula, method: Method, rules: Rules, state: Any, u: float
) -> tuple[Any, Any]:
    """Choose by Q, and return the action and its rule. n_a rises at once, within the episode."""
    n = world.n_actions
    first = np.uint32(world.observations[state] * n)
    action = choose(
        rules["q"][first:], n, method.selection, method.parameter, u, method.wheel
    )
    chosen = np.uint32(first + action)
    rules[chosen]["n_a"] += 1
    revalue(value, rules[chosen])
    return action, chosen


@compiled
def share(
    credit: Formula,
    value: Formula,
    method: Method,
    rules: Rules,
    trail: Indices,
    reward: float,
) -> None:
    """Eq. 3: the rule chosen x steps before the last gains reward · f(x, w)."""
    method.payouts[0] = payout = method.payouts[0] + 1
    w = len(trail)
    for x in range(w):
        rule = rules[trail[w - 1 - x]]
        unpaid = rule["last_paid"] != payout
        rule["last_paid"] = payout
        rule["n_r"] += unpaid  # once, however often the rule was used
        if not method.once_per_episode or unpaid:
            rule["weight"] += reward * credit_at(credit, method, x, w)
            revalue(value, rule)


@compiled
def revalue(value: Formula, rule: Any) -> None:
    """Bring a rule's Q up to date."""
    rule["q"] = q = value(rule["weight"], rule["n_r"], rule["n_a"])
    if not 0 <= q < 1e300:
        raise ValueError(
            "the value function gave a negative, NaN or overflowing Q during learning: it must "
            "return a number from 0 to 1e300 for every weight, n_r and n_a"
        )


@compiled
def credit_at(credit: Formula, method: Method, x: int, w: int) -> float:
    """f(x, w). A power costs as much as a whole step, so it is looked up where it can be."""
    slot = x * method.strides[0] + w * method.strides[1]
    kept = slot < len(method.credits)
    if kept and not np.isnan(method.credits[slot]):
        return method.credits[slot]  # type: ignore[no-any-return]
    f = credit(x, w, method.ratio)
    if not 0 <= f < 1e150:
        raise ValueError(
            "the credit function gave a negative, NaN or overflowing share in a longer episode: "
            "it must return a number from 0 to 1e150 for every x from 0 to w - 1, whatever w is"
        )
    if kept:
        method.credits[slot] = f
    return f
