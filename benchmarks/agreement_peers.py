"""The agreement learners in NumPy, with all runs advancing together.

Runs lie along the last axis, where NumPy is quickest, and no history is kept. Starts and results
have the library's shapes.
"""

import numpy as np


def runs_last(start):
    return np.array(np.transpose(start, (1, 2, 0)), order="C")


def softmax(logits):
    p = np.exp(logits - logits.max(axis=-2, keepdims=True))
    p /= p.sum(axis=-2, keepdims=True)
    return p


def climb_probabilities(start, *, steps, rate=1.0):
    """The final p[run, agent, action] of `climb`."""
    p = runs_last(start)
    actions = p.shape[1]
    earlier, later = np.ones_like(p), np.ones_like(p)
    ranks = np.arange(1, actions + 1)[:, None]
    for _ in range(steps):
        np.cumprod(p[:-1], axis=0, out=earlier[1:])
        np.cumprod(p[:0:-1], axis=0, out=later[-2::-1])
        slope = earlier * later
        p += rate * actions / (actions - 1) * (slope - slope.mean(axis=1, keepdims=True))
        if actions == 2:
            np.clip(p, 0, 1, out=p)
        elif p.min() < 0:
            cuts = (np.sort(p, axis=1)[:, ::-1].cumsum(axis=1) - 1) / ranks
            np.maximum(p - cuts.max(axis=1, keepdims=True), 0, out=p)
    return p.transpose(2, 0, 1)


def climb_logits(start, *, steps, rate=1.0, method="log", worth=1.0, temperature=0.0):
    """The final p[run, agent, action] of `climb` with the method "logits" or "log"."""
    p, worth = runs_last(start), np.reshape(worth, (-1, 1))
    logits, log_worth = np.log(p), np.log(worth)
    for heat in rate * np.broadcast_to(temperature, steps):
        pull = rate if method == "log" else rate * (worth * p.prod(axis=0)).sum(axis=0)
        change = pull * (softmax(logits.sum(axis=0) + log_worth) - p)
        if heat:
            change += heat * p * ((p * logits).sum(axis=1, keepdims=True) - logits)
        logits += change
        p = softmax(logits)
    return p.transpose(2, 0, 1)


def learn_from_reward(start, *, steps, rate=0.5, noise=0.0, seed=0):
    """The final p[run, agent, action] of `learn_from_reward`."""
    rng, p = np.random.default_rng(seed), runs_last(start)
    agents, actions, runs = p.shape
    logits, below, each = np.log(p), p[:, :-1].cumsum(axis=1), np.arange(actions)[:, None]
    for _ in range(steps):
        acted = chosen = (rng.random((agents, 1, runs)) > below).sum(axis=1)
        if noise:
            slip = rng.random((agents, runs)) / noise
            acted = (
                chosen + (slip < 1) * (1 + (slip * (actions - 1)).astype(int))
            ) % actions
        paid = (acted == acted[0]).all(axis=0)
        if paid.any():
            logits += rate * paid * ((chosen[:, None] == each) - p)
            p = softmax(logits)
            below = p[:, :-1].cumsum(axis=1)
    return p.transpose(2, 0, 1)


def learn_situated(
    *, agents, steps, partner=None, update="exact", rate=1.0, decay=0.0, runs=20, seed=0
):
    """The final m[run, agent] and b[run, agent] of `learn_situated`, and its mean E[run]."""
    rng = np.random.default_rng(seed)
    m, b = rng.uniform(-1, 1, (2, agents, runs))
    situations, total = rng.uniform(-1, 1, (steps, runs)), np.zeros(runs)
    if partner is not None:
        chances = np.asarray(partner(situations, np.arange(steps)[:, None]), dtype=float)
    for t, z in enumerate(situations):
        p = 1 / (1 + np.exp(-(m * z + b)))
        all_a1, all_a2 = p.prod(axis=0), (1 - p).prod(axis=0)
        if partner is not None:
            all_a1, all_a2 = all_a1 * chances[t], all_a2 * (1 - chances[t])
        both = all_a1 + all_a2
        total += both
        if update == "reward":
            a1 = rng.random((agents, runs)) < p
            lead = a1[0] if partner is None else rng.random(runs) < chances[t]
            change = rate * (a1 == lead).all(axis=0) * (a1 - p)
        else:
            change = rate * all_a1 - rate * (both if update == "exact" else all_a1) * p
        if decay:
            m *= 1 - decay
            b *= 1 - decay
        m += change * z
        b += change
    return m.T, b.T, total / steps
