"""The options of a table apply to a DataFrame and an array too."""

import numpy as np
import pandas
import pytest

from benchmarks.planted import planted_expression
from irnet import InputError, Notice, coexpression


@pytest.fixture
def frame():
    levels = planted_expression([20, 15], 5, 0)[0]
    return pandas.DataFrame(levels).add_prefix("s").add_prefix("g", axis=0)


def test_data_frame_annotation_is_left_out(frame):
    annotated = frame.assign(entrez=np.arange(40) * 997 + 5000)
    with pytest.warns(Notice, match="not measurements: entrez"):
        result = coexpression(annotated)
    assert (result.modules, result.column_roles.ignored) == (
        coexpression(frame).modules,
        ["entrez"],
    )


def test_data_frame_columns_are_selected_and_dropped(frame):
    result = coexpression(frame.assign(note="x"), columns="s10:note", drop_columns=["note"])
    assert result.modules == coexpression(frame.iloc[:, 10:]).modules
    assert result.column_roles.values == list(frame.columns[10:])


def test_transpose_applies_to_every_source(frame, tmp_path):
    frame.T.to_csv(tmp_path / "levels.csv")
    expected = coexpression(frame).labels.tolist()
    for source in (frame.T, frame.T.to_numpy(), tmp_path / "levels.csv"):
        assert coexpression(source, transpose=True).labels.tolist() == expected


def test_file_option_is_rejected_for_array():
    with pytest.raises(InputError, match="separator= does not apply"):
        coexpression(np.eye(4), separator=";")
