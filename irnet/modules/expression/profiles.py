"""Turn expression levels into standardised profiles, whose dot products are correlations."""

from collections.abc import Hashable, Sequence

import numpy as np
lazy from scipy.stats import rankdata

from irnet.errors import notify
from irnet.modules.graph import Array
from irnet.modules.inputs import ranks_of

MIN_SAMPLES = 3


def compute_profiles(
    names: Sequence[Hashable], values: Array, *, ranked: bool
) -> tuple[Array, Array]:
    """Return the rows that can be correlated, in the order of their names, and their profiles."""
    if ranked:
        values = rankdata(values, axis=1, nan_policy="omit")
    ranks = ranks_of(names)
    rows = np.arange(len(names)) if ranks is None else np.argsort(ranks)
    profiles = standardise_rows(values[rows])
    is_usable = ~np.isnan(profiles).all(axis=1)
    if not is_usable.all():
        notify(
            f"left unassigned, being constant or having fewer than {MIN_SAMPLES} values: "
            f"{np.count_nonzero(~is_usable):,} of the genes"
        )
    return rows[is_usable], profiles[is_usable]


def standardise_rows(values: Array) -> Array:
    """Give each row mean 0 and length 1 over its observed values. NaN marks a missing one.

    A row that is constant, or has too few values to correlate, becomes all NaN.
    """
    is_usable = np.count_nonzero(~np.isnan(values), axis=1) >= MIN_SAMPLES
    is_usable &= np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)
    rows = values[is_usable] / np.nanmax(np.abs(values[is_usable]), axis=1, keepdims=True)
    rows -= np.nanmean(rows, axis=1, keepdims=True)
    profiles = np.full(values.shape, np.nan)
    profiles[is_usable] = rows / np.sqrt(np.nansum(rows**2, axis=1, keepdims=True))
    return profiles
