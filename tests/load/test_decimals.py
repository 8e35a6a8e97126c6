"""Columns of decimals are parsed as floats right away, and that must change no result."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fitline import FitlineError
from fitline.load import chunk, load
from fitline.table.cells.levels import levels
from fitline.table.cells.values import values_of
from fitline.table.params import ReadParams
from fitline.table.store import Folder

ODD_CELLS = ["", " ", "NA", "nan", "inf", "1e400", "oops", " 2.5", "2.5 ", '"2.5"', '""', "007"]
ODD_CELLS += ["1,5", '"1,234.5"', "$3", "5%", "+3", "1.", "-0.0", "1.234", "2024-01-05", '"a\nb"']


def loaded(path, folder):
    """All that later stages can see of a table."""
    folder.mkdir()
    try:
        table = load(path, ReadParams(), Folder(folder, folder))
    except FitlineError as error:
        return str(error)
    summary, found = table.summary, []
    for stored in summary.parts:
        part = table.store.read(stored, [column.name for column in summary.columns])
        found.append([part.where(row) for row in range(part.rows)])
        for column in summary.columns:
            found.append(levels(part.cells(column.name), column.as_levels).to_list())
            if column.is_numeric:
                found.append(str(values_of(part, column.name, column.meaning).tolist()))
    return summary.columns, summary.notes, found


@pytest.mark.usefixtures("small_parts")
@settings(max_examples=60)
@given(
    header=st.sampled_from([["a", "b", "c"], ["2019", "2020", "2021"], ["a", "", "c"], []]),
    separator=st.sampled_from(",;\t"),
    odd=st.lists(st.tuples(st.integers(0, 199), st.integers(0, 2), st.sampled_from(ODD_CELLS))),
    line=st.sampled_from([None, "header", [""], ["", "", ""], ["1.25"], ["1.25"] * 4]),
)
@pytest.mark.slow
def test_a_table_is_the_same_as_through_text(tmp_path_factory, header, separator, odd, line):
    folder = tmp_path_factory.mktemp("decimals")
    rows = np.random.default_rng(0).normal(0, 9, (200, 3)).round(2).astype(str).tolist()
    for row, column, cell in odd[:3]:
        rows[row][column] = cell
    if line:
        rows.insert(150, header if line == "header" else line)
    path = folder / "table.csv"
    path.write_text("".join(separator.join(row) + "\n" for row in [header, *rows]))
    with pytest.MonkeyPatch.context() as patch:
        # Only text can show codes such as 250.10, which is why the first part is read as that.
        patch.setattr("fitline.table.examine._Tallier._count_decimals", lambda _: None)
        direct = loaded(path, folder / "direct")
        patch.setattr(chunk, "_decimal_columns", lambda *_: set())
        assert direct == loaded(path, folder / "through text")


def test_only_clear_decimals_are_parsed_right_away():
    names = ["clear", "whole", "thousands", "marked", "repeated", "unwanted"]
    text = b"".join(b"%d.25,1,1.234,NA,1.25,%d.25\n" % (n, n) for n in range(30))
    layout = chunk.Layout(",", names, 6, names)
    assert chunk._decimal_columns(text, layout, set(names[:5])) == {0}
