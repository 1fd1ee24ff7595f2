"""Motomura, "Agreement among agents by learning probabilistic models"."""

from qmclib.agreement.game import (
    gradient,
    log_probability,
    probability,
    random_start,
    with_slips,
)
from qmclib.agreement.learners import History, climb, learn_from_reward
from qmclib.agreement.situated import (
    SituatedHistory,
    band,
    lapsing,
    learn_situated,
    sigmoid_policy,
    threshold,
)
from qmclib.agreement.teams import meeting_game, record_team, train_team
from qmclib.agreement.uncertainty import (
    conditional_entropy,
    entropy,
    expected_agreement,
    likelihood,
    mutual_information,
    posterior_density,
    posterior_mean,
)

__all__ = [
    "History",
    "SituatedHistory",
    "band",
    "climb",
    "conditional_entropy",
    "entropy",
    "expected_agreement",
    "gradient",
    "lapsing",
    "learn_from_reward",
    "learn_situated",
    "likelihood",
    "log_probability",
    "meeting_game",
    "mutual_information",
    "posterior_density",
    "posterior_mean",
    "probability",
    "random_start",
    "record_team",
    "sigmoid_policy",
    "threshold",
    "train_team",
    "with_slips",
]
