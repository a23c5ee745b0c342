"""Means over independent runs, and the errors of quantities that are made from them."""

from typing import NamedTuple

import numpy as np

from irnet.sim.running.moments import Floats, Totals, covariance_of_means


class Means(NamedTuple):
    """Estimates, and the covariance of their errors."""

    values: Floats
    covariance: Floats

    @classmethod
    def of(cls, totals: Totals) -> Means:
        """Return the mean of each column of the runs."""
        return cls(totals["mean"], covariance_of_means(totals))

    @property
    def stderrs(self) -> Floats:
        """The standard error of each estimate."""
        return np.sqrt(self.covariance.diagonal().clip(0))

    def mapped(self, values: Floats, jacobian: Floats) -> Means:
        """Return functions of these estimates, with errors to first order."""
        return Means(values, jacobian @ self.covariance @ jacobian.T)

    def part(self, chosen: slice) -> Means:
        """Return some of the estimates."""
        return Means(self.values[chosen], self.covariance[chosen, chosen])

    def ratios(self, above: slice, below: slice) -> Means:
        """Divide some of the estimates by others.

        >>> means = Means(np.array([2.0, 4.0]), np.array([[1.0, 2.0], [2.0, 4.0]]))
        >>> means.ratios(slice(0, 1), slice(1, 2))
        Means(values=array([0.5]), covariance=array([[0.]]))
        """
        unit, divisors = np.eye(len(self.values)), self.values[below, None]
        ratios = self.values[above, None] / divisors
        return self.mapped(ratios[:, 0], (unit[above] - ratios * unit[below]) / divisors)
