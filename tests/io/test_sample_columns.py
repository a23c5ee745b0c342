"""Which numeric columns are samples, and how options name columns."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from irnet import InputError
from irnet.io.sample_columns import (
    format_selection,
    resolve_columns,
    select_sample_columns,
    validate_orientation,
)


def draw_counts(rng, sample_count, mean=4, depth_spread=0.4):
    rates = rng.lognormal(mean, 2, (500, 1)) * rng.lognormal(0, depth_spread, sample_count)
    return rng.poisson(rates * rng.gamma(5, 0.2, rates.shape)).astype(float)


LEVELS = {
    "counts": draw_counts,
    "deep counts": lambda rng, count: draw_counts(rng, count, mean=7),
    "log counts": lambda rng, count: np.log1p(draw_counts(rng, count)),
    "single cells": lambda rng, count: draw_counts(rng, count, mean=-2),
    "log ratios": lambda rng, count: rng.standard_t(3, (500, count)) * rng.uniform(0.1, 0.3, count),
    "intensities": lambda rng, count: rng.normal(rng.normal(8, 2, (500, 1)), 0.5, (500, count)),
}


def select_columns(values):
    indices = list(range(values.shape[1]))
    return select_sample_columns(values, indices, [f"c{index}" for index in indices])


@pytest.mark.parametrize("sample_count", [4, 60])
@pytest.mark.parametrize("kind", LEVELS)
def test_select_sample_columns_keeps_every_sample(kind, sample_count):
    values = LEVELS[kind](np.random.default_rng(0), sample_count)
    validate_orientation(values)
    assert select_columns(values) == list(range(sample_count))


@pytest.mark.parametrize("kind", LEVELS)
def test_select_sample_columns_drops_genomic_positions(kind):
    rng = np.random.default_rng(0)
    starts, lengths = rng.integers(10**5, 10**8, 500), rng.lognormal(7.8, 0.7, 500).round()
    values = np.column_stack([rng.integers(1, 23, 500), starts, starts + lengths])
    values = np.column_stack([values, LEVELS[kind](rng, 12)])
    assert select_columns(values) == list(range(3, 15))


def test_select_sample_columns_rejects_lengths_on_the_scale_of_counts():
    rng = np.random.default_rng(0)
    values = np.column_stack([rng.lognormal(7.8, 0.7, 500).round(), draw_counts(rng, 12, mean=7)])
    with pytest.raises(InputError, match=r"c0; give columns='c1:c12' .* columns='c0:c12'"):
        select_columns(values)


def test_select_sample_columns_rejects_two_equal_blocks():
    counts = draw_counts(np.random.default_rng(0), 6, mean=8)
    with pytest.raises(InputError, match="annotation or samples"):
        select_columns(np.column_stack([counts, counts / counts.sum(axis=0)]))


def test_resolve_columns_prefers_name_to_number():
    assert resolve_columns("2:4", ["gene", "0", "2", "4", "6"], "columns") == [2, 3]


def test_resolve_columns_rejects_unknown_name():
    with pytest.raises(InputError, match="drop_columns= 'lat'; did you mean 'late'"):
        resolve_columns("lat", ["gene", "late"], "drop_columns")


@given(
    st.lists(st.sampled_from(["", "a", "A", "b", "x:y", "p,q", "t 0", "40"]), min_size=1), st.data()
)
def test_format_selection_round_trips(names, data):
    indices = sorted(data.draw(st.sets(st.integers(0, len(names) - 1), min_size=1)))
    assert resolve_columns(format_selection(indices, names), names, "columns") == indices
