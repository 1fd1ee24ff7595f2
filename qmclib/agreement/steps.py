"""One step of one team, whose probabilities are p[agent, action], changed in place.

The first `committed` agents never learn.
"""

import math

from qmclib.agreement.game import all_others_pick
from qmclib.engine import Draws, compiled, fraction
from qmclib.inputs import Floats, Ints


@compiled
def expected_worth(p: Floats, worth: Floats) -> tuple[float, float]:
    """E, and the same sum with each action weighted by its worth."""
    agreement = value = 0.0
    for i in range(p.shape[1]):
        all_pick = 1.0
        for k in range(len(p)):
            all_pick *= p[k, i]
        agreement += all_pick
        value += worth[i] * all_pick
    return agreement, value


@compiled
def probability_step(
    p: Floats, worth: Floats, rate: float, committed: int, slope: Floats
) -> None:
    """Δp_i = rate · (eq. 3 for action i - its mean over the other actions), Motomura's §3.

    With two actions that is rate · dE/dp. `slope`[agent, action] is working space.
    """
    agents, actions = p.shape
    all_others_pick(p, slope)
    each_other = 1 / (actions - 1)
    for k in range(committed, agents):
        total = lowest = 0.0
        for i in range(actions):
            slope[k, i] *= worth[i]
            total += slope[k, i]
        for i in range(actions):
            p[k, i] += rate * (slope[k, i] - (total - slope[k, i]) * each_other)
            lowest = min(lowest, p[k, i])
        if lowest < 0:
            clip(p[k])


@compiled
def clip(p: Floats) -> None:
    """Move p[action] to the nearest distribution: lower all alike, but none below 0."""
    cut, kept = -math.inf, len(p) + 1
    while True:
        total, above = 0.0, 0
        for i in range(len(p)):
            if p[i] > cut:
                total += p[i]
                above += 1
        if above >= kept:
            break
        cut, kept = (total - 1) / above, above
    for i in range(len(p)):
        p[i] = max(p[i] - cut, 0.0)


@compiled
def softmax(logits: Floats, p: Floats) -> None:
    """Write p[i] ∝ exp(logits[i]). `p` may be `logits` itself."""
    if len(p) == 2:  # the usual case needs one exp and no loop
        gap = logits[1] - logits[0]
        lesser = math.exp(-abs(gap))
        greater = 1 / (1 + lesser)
        p[int(gap > 0)], p[int(gap <= 0)] = greater, lesser * greater
        return
    top, total = -math.inf, 0.0
    for i in range(len(p)):
        top = max(top, logits[i])
    for i in range(len(p)):
        p[i] = math.exp(logits[i] - top) if logits[i] < top else 1.0
        total += p[i]
    for i in range(len(p)):
        p[i] /= total


@compiled
def logit_step(
    p: Floats,
    logits: Floats,
    log_worth: Floats,
    rate: float,
    heat: float,
    committed: int,
    share: Floats,
) -> None:
    """Δlogit_i = rate · ∂log E/∂logit_i + heat · ∂H/∂logit_i, where H is the agent's entropy.

    The first slope is share_i - p_i, where share_i is the part of E that comes from action i.
    The second is p_i · (mean logit - logit_i). `share`[action] is working space.
    """
    agents, actions = p.shape
    for i in range(actions):
        log_all_pick = log_worth[i]
        for k in range(agents):
            log_all_pick += logits[k, i]
        share[i] = log_all_pick
    softmax(share, share)
    for k in range(committed, agents):
        if heat > 0:
            mean = 0.0
            for i in range(actions):
                mean += p[k, i] * logits[k, i] if p[k, i] > 0 else 0.0
            for i in range(actions):
                logits[k, i] += (
                    heat * p[k, i] * (mean - logits[k, i]) if p[k, i] > 0 else 0.0
                )
        for i in range(actions):
            logits[k, i] += rate * (share[i] - p[k, i])
    for k in range(committed, agents):
        softmax(logits[k], p[k])


@compiled
def reward_step(
    p: Floats,
    logits: Floats,
    rate: float,
    noise: float,
    committed: int,
    draws: Draws,
    chosen: Ints,
) -> bool:
    """Play a round. Δlogit_i = rate · r · (a_i - p_i), with a_i 1 for the agent's choice, else 0.

    Return r, the shared reward. draws[agent] choose and slip; `chosen`[agent] is working space.
    """
    agents, actions = p.shape
    meeting = -1
    for k in range(agents):
        pick, slip = fraction(draws[k, 0]), fraction(draws[k, 1])
        action, below = 0, 0.0
        for i in range(actions - 1):
            below += p[k, i]
            action += pick > below
        chosen[k] = action
        if slip < noise:
            action = (action + 1 + int(slip / noise * (actions - 1))) % actions
        if k > 0 and action != meeting:
            return False
        meeting = action
    for k in range(committed, agents):
        for i in range(actions):
            logits[k, i] += rate * ((chosen[k] == i) - p[k, i])
        softmax(logits[k], p[k])
    return True
