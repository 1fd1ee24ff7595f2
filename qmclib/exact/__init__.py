"""What can be computed without sampling: values, ceilings and beliefs."""

from qmclib.exact.beliefs import update_belief
from qmclib.exact.evaluation import (
    policy_values,
    random_policy,
    reward_per_step,
    steps_per_episode,
    success_rate,
)
from qmclib.exact.memoryless import best_memoryless_policy
from qmclib.exact.planning import best_reward_per_step, optimal_policy, optimal_values

__all__ = [
    "best_memoryless_policy",
    "best_reward_per_step",
    "optimal_policy",
    "optimal_values",
    "policy_values",
    "random_policy",
    "reward_per_step",
    "steps_per_episode",
    "success_rate",
    "update_belief",
]
