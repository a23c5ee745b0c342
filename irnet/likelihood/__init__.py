"""The likelihood of a grown network, summed over the orders of arrival that the data allow."""

from irnet.likelihood.arrival import Observed, history_of
from irnet.likelihood.curves import Data, Likelihood
from irnet.likelihood.draws import NoEstimateError
from irnet.likelihood.history import History
from irnet.likelihood.maximum import Maximum, held_at, maximize
from irnet.likelihood.probability import ProbabilityEstimate, estimate_probability

__all__ = [
    "Data",
    "History",
    "Likelihood",
    "Maximum",
    "NoEstimateError",
    "Observed",
    "ProbabilityEstimate",
    "estimate_probability",
    "held_at",
    "history_of",
    "maximize",
]
