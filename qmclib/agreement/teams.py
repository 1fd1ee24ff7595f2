"""Where the two papers meet: sharing learners who are paid only if all leave by the same exit.

In a round, each agent walks its own copy of the world until its episode ends or its patience does.
An exit is a state whose entry ends the episode with a reward.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from qmclib.agreement.game import with_slips
from qmclib.engine import (
    Draws,
    call_with_functions,
    compiled,
    draw_pairs,
    fraction,
    generators,
    progress_bar,
)
from qmclib.inputs import MAX_AGENTS, MAX_RUNS, Floats, Ints, count, positive, table_fits
from qmclib.learning.formulas import Formula
from qmclib.learning.sharing import ProfitSharing, tables_of
from qmclib.learning.sharing_loop import Method, Rules, act, share
from qmclib.learning.stepping import Dynamics, Indices, dynamics_of, first_state, take
from qmclib.learning.training import CHUNK, window_ends
from qmclib.worlds.world import World, require_world

NOWHERE = -1


def meeting_game(*, actions: int = 2, noise: float = 0, reward: float = 1) -> World:
    """Motomura's game as a world: one choice, and action a leads to exit a unless it slips."""
    actions = count("actions", actions, 2, 100)
    transitions = np.zeros((actions + 1, actions, actions + 1))
    transitions[-1, :, :-1] = with_slips(np.eye(actions), noise)
    rewards = np.full_like(transitions, positive("reward", reward))
    return World.from_arrays(
        transitions,
        rewards,
        start=actions,
        terminal=range(actions),
        observations=[0] * (actions + 1),
    )


@dataclass(frozen=True, eq=False, repr=False)
class TeamTables:
    """Each agent's tables, as [..., agent, observation, action]."""

    learner: ProfitSharing
    values: Floats
    weights: Floats
    times_rewarded: Ints
    times_chosen: Ints

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}({self.values.shape[1]} agents, each {self.learner})"
        )

    @cached_property
    def policy(self) -> Floats:
        return self.learner.policy(self.values)


@dataclass(frozen=True, eq=False, repr=False)
class TeamResult(TeamTables):
    """What `train_team` found. The tables are [run, agent, observation, action]."""

    rounds: Ints  # [window], the round at which each window ends
    exits: Ints  # [exit], the state of each
    agreement_by_exit: (
        Floats  # [run, window, exit], the share of rounds in which all took it
    )

    @property
    def agreement(self) -> Floats:
        """The share of rounds that were paid, as [run, window]."""
        return np.asarray(self.agreement_by_exit.sum(axis=2))


@dataclass(frozen=True, eq=False, repr=False)
class TeamReplay(TeamTables):
    """One team. The tables are [round + 1, agent, observation, action], from before round 0."""

    met_at: Ints  # [round], the exit that all took, or -1
    paths: list[Ints]  # [round][step + 1, agent], states; whoever has finished stays put


def train_team(
    world: World,
    learner: ProfitSharing,
    *,
    agents: int,
    rounds: int = 250,
    runs: int = 50,
    seed: int = 0,
    windows: int | None = None,
    patience: int = 100,
) -> TeamResult:
    """Train `runs` teams of `agents` learners. An agent gives up after `patience` steps."""
    rounds = count("rounds", rounds, 1, 10_000_000)
    runs = count("runs", runs, 1, MAX_RUNS)
    ends = window_ends(rounds, windows, runs)
    teams = _Teams(world, learner, agents, runs, patience)
    exits = teams.exits
    table_fits(runs=runs, windows=len(ends), exits=len(exits))
    lengths = np.diff(ends, prepend=0)
    first_bin = np.repeat(np.arange(len(ends)) * len(exits), lengths)
    meetings, met_at = np.zeros((runs, len(ends), len(exits))), np.empty(rounds, np.int64)
    with progress_bar(runs * rounds, "round") as bar:
        for run, source in enumerate(generators(seed, range(runs))):
            done = 0
            while done < rounds:
                played, _ = teams.play(run, source, met_at[done:])
                done += played
                bar.update(played)
            bins = (first_bin + np.searchsorted(exits, met_at))[met_at != NOWHERE]
            meetings[run].flat = np.bincount(bins, minlength=meetings[run].size)
    tables, shares = tables_of(teams.rules, world.n_actions), meetings / lengths[:, None]
    return TeamResult(
        learner, **tables, rounds=ends, exits=exits, agreement_by_exit=shares
    )


def record_team(
    world: World,
    learner: ProfitSharing,
    *,
    agents: int,
    rounds: int = 250,
    seed: int = 0,
    patience: int = 100,
) -> TeamReplay:
    """Run 0 of `train_team` with this seed, with every walk and every table kept."""
    rounds = count("rounds", rounds, 1, 100_000)
    team = _Teams(world, learner, agents, 1, patience)
    table_fits(rounds=rounds, **{"rules in the team": team.rules.size})
    table_fits(rounds=rounds, agents=len(team.trails), **{"steps of patience": patience})
    history = team.rules.repeat(rounds + 1, axis=0)
    (source,), met_at, paths = generators(seed, range(1)), np.empty(rounds, np.int64), []
    for t in range(rounds):
        _, lengths = team.play(0, source, met_at[t : t + 1])
        steps = np.minimum(np.arange(lengths.max() + 1)[:, None], lengths)
        paths.append(team.visits[np.arange(len(lengths)), steps])
        history[t + 1] = team.rules[0]
    return TeamReplay(
        learner, **tables_of(history, world.n_actions), met_at=met_at, paths=paths
    )


class _Teams:
    """The tables of several teams, and room for one of them to play."""

    def __init__(
        self, world: World, learner: Any, agents: int, runs: int, patience: int
    ) -> None:
        require_world(world)
        if not isinstance(learner, ProfitSharing):
            raise TypeError(
                f"a team needs qm.ProfitSharing(), QMC() or MonteCarlo(), not {learner}"
            )
        agents = count("agents", agents, 2, MAX_AGENTS)
        patience = count("patience", patience, 1, 50_000)
        paid = world.rewards[world.reachable] > 0
        if not paid.any() or not world.ends[world.reachable][paid].all():
            raise ValueError(
                "a team's world must pay at an exit, and only where an episode ends"
            )
        table_fits(runs=runs, agents=agents, rules=world.n_observations * world.n_actions)
        self.exits = np.unique(world.next_states[world.reachable][paid])
        self.fixed = dynamics_of(world), *learner.prepare(world)
        shape = runs, agents, world.n_observations * world.n_actions
        self.rules = learner.new_rules(shape, self.fixed[2])
        self.trails = np.empty((agents, patience), np.uint32)
        self.visits = np.empty((agents, patience + 1), np.uint32)
        self.draws_per_round = float(agents)

    def play(self, run: int, source: Any, met_at: Ints) -> tuple[int, Ints]:
        """Play some of the rounds of `met_at`. Return how many, and the last walks' lengths."""
        likely = min(CHUNK, int(self.draws_per_round * (len(met_at) - 1)))
        draws = draw_pairs([source], likely + self.visits.size)[0]
        lengths = np.empty(len(self.trails), np.int64)
        rewards = np.empty(len(self.trails))
        room = self.trails, self.visits, lengths, rewards
        rules = self.rules[run]
        played, used = call_with_functions(
            play_rounds, *self.fixed, rules, *room, draws, met_at
        )
        source.bit_generator.advance(used - len(draws))  # hand back what was not used
        self.draws_per_round = 1.2 * used / played
        return played, lengths


@compiled
def play_rounds(
    world: Dynamics,
    credit: Formula,
    value: Formula,
    method: Method,
    rules: Rules,
    trails: Indices,
    visits: Indices,
    lengths: Ints,
    rewards: Floats,
    draws: Draws,
    met_at: Ints,
) -> tuple[int, int]:
    """Play while there are draws enough for a round. Return how many rounds and draws that took."""
    agents, patience = trails.shape
    played = used = 0
    while played < len(met_at) and used + visits.size <= len(draws):
        meeting = NOWHERE
        for agent in range(agents):
            visits[agent, 0] = state = first_state(world, fraction(draws[used, 0]))
            used += len(world.starts) > 1
            for t in range(patience):
                u = fraction(draws[used, 0])
                action, trails[agent, t] = act(
                    world, value, method, rules[agent], state, u
                )
                outcome = world.outcomes[
                    take(world, state, action, fraction(draws[used, 1]))
                ]
                used += 1
                visits[agent, t + 1] = state = outcome["next_state"]
                if outcome["ends"]:
                    break
            lengths[agent], rewards[agent] = t + 1, outcome["reward"]
            left_by = int(state) if outcome["reward"] > 0 else NOWHERE
            meeting = left_by if agent == 0 or left_by == meeting else NOWHERE
        if meeting != NOWHERE:
            for agent in range(agents):
                trail = trails[agent, : lengths[agent]]
                share(credit, value, method, rules[agent], trail, rewards[agent])
        met_at[played] = meeting
        played += 1
    return played, used
