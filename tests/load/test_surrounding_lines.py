"""Titles, units, footnotes and other lines around a table, and the notes on them."""

import re

import pytest

DATA = "".join(f"{'ab'[x % 2]},{x},{2 * x}\n" for x in range(3, 13))
PAIRS = DATA.replace("a,", "").replace("b,", "")


@pytest.mark.parametrize(
    "content",
    [
        "g,x,y\n" + DATA + "Total 2024,75,150\nAverage,7.5,15\nSource: ours,,\n",
        "g,x,y\n" + DATA + ",,150\n",
        "g,x,y\nAll,75,150\n" + DATA,
        "x,y\n" + PAIRS + "75,150\n",
        "x,y\n" + PAIRS + "\nCounted in May\nby hand\n",
        "x,y\n" + PAIRS + "# end",
        "x,y\n" + PAIRS + '"Source: Acme, Inc."\n',
        "x,y\n" + PAIRS + "X,Y\n",
        "x,y\nkWh,EUR\n" + PAIRS,
        "Sales, by region\nx,y\n" + PAIRS,
        "Station,Oslo\nYear,2024\n\nx,y\n" + PAIRS,
        "Station,Oslo\nYear,2024\n\ng,x,y\n" + DATA,
        "Sales,,2024\ng,x,y\n" + DATA,
        "Info,Measures,Measures\ng,x,y\n" + DATA,
        "x,y\nm,(kg)\n" + PAIRS,
        "Experiment results\nx y\n" + PAIRS.replace(",", " "),
        "# x y\n"
        + "".join(f"{n} {row}\n" for n, row in enumerate(PAIRS.replace(",", " ").splitlines())),
        "# Created by logger\n# run 12\n# x y\n" + PAIRS.replace(",", " "),
    ],
)
def test_lines_around_the_table_are_no_data(fit_all, content):
    result = fit_all(content)
    assert (result.model["target"], result.summary.rows) == ("y", 10)
    assert result.coefficients["x"] == pytest.approx(2)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("Sales\nx,y\n" + PAIRS, r"1 line above the data .* `read.separator`"),
        ("Sales,2024\n\nx,y\n" + PAIRS, r"1 line above the data .* `read.header: false`"),
        ("x,y\n" + PAIRS + "\n* provisional\n", "1 line below"),
        ("x,y\n" + PAIRS + "* provisional\nSource: ours\n", "2 lines below"),
        ("x,y\nkWh,EUR\n" + PAIRS, r"as units.* `read.missing`"),
        ("x,y\n" + PAIRS + "\nCounted in May\nby hand\n", r"2 lines below .* `read.separator`"),
        (
            ("x,y\n" + PAIRS) * 3,
            r"repeat the header: .*line 12; .*line 23\. .*`read.header: false`",
        ),
    ],
)
def test_skipped_lines_get_a_note_that_names_a_param(fit_all, predict, capsys, content, said):
    result = fit_all(content)
    assert re.search(said, result.model["notes"][0])
    predict(result, content)
    assert re.search(said, capsys.readouterr().err)


@pytest.mark.parametrize(
    ("content", "read", "rows"),
    [
        ("y\n" + "1,5\n" * 9 + "(2)\n", {"separator": ";"}, 10),
        ("g,x,y\n" + DATA + "(none),,\n", {"totals": "keep"}, 11),
        ("2\nx,y\n" + PAIRS, {"separator": ";"}, 12),
        ("1,2\n\nlost,late\n" + PAIRS, {"header": False}, 12),
        ("x,y\n" + PAIRS + "x,y\n" + PAIRS, {"header": False}, 22),
        ("g,x,y\nc,N/D,S/I\n" + DATA, {"missing": ["N/D", "S/I"]}, 11),
    ],
)
def test_the_param_that_a_note_names_brings_the_lines_back(run, content, read, rows):
    guessed = run(content, stages=["load"], read={"separator": ","})
    assert guessed.summary.rows < rows
    assert f"`read.{next(iter(read))}" in guessed.summary.notes[0].text
    undone = run(content, stages=["load"], read=read)
    assert (undone.summary.rows, undone.summary.notes) == (rows, [])


def test_new_rows_have_no_header_if_the_user_says_so(fit_all, predict, capsys):
    content = "x,y\n" + PAIRS
    with pytest.raises(SystemExit):
        predict(fit_all(content), content, "-S", "read.header=false")
    assert "It has: x1, x2." in capsys.readouterr().err


def test_rows_may_follow_a_megabyte_of_empty_lines(fit_all):
    assert fit_all("x,y\n" + "\n" * 1_200_000 + PAIRS).summary.rows == 10


@pytest.mark.parametrize(
    "lines",
    [
        ["* provisional"],
        ["(1) estimated", '"Source: Acme, Inc."'],
        ["Note: counted in May", "", "by hand", ""],
    ],
)
def test_footnotes_that_a_spreadsheet_has_padded_are_skipped_too(fit_all, predict, capsys, lines):
    content = "g,x,y\n" + DATA + "".join(f"{line},,\n" for line in lines)
    result, said = fit_all(content), f"Skipped {sum(map(bool, lines))} line"
    assert result.summary.rows == 10 and said in result.model["notes"][0]
    assert len(predict(result, content)) == 10 and said in capsys.readouterr().err


def test_an_empty_row_sets_footnotes_apart_unless_it_gets_a_prediction(fit_all, predict):
    result = fit_all("g,x,y\n" + DATA + ",,\nCounted in May,,\n")
    assert result.summary.rows == 10
    assert len(predict(result, "g,x,y\na,1,\n,,\nb,,\n")) == 3


def test_one_cell_is_a_new_row_if_the_model_needs_no_other(fit_all, predict):
    result = fit_all("g,x,y\n" + DATA, drop=["x"])
    assert len(predict(result, "g,x,y\na,,\n(none),,\n#2,,\n")) == 3


@pytest.mark.parametrize("cells", [["(35)"], ["#N/A", "35"], ["", "NA", "35"], ["(£35)"]])
def test_a_last_row_with_only_a_number_is_no_footnote(fit_all, cells):
    content = "y,x\n" + PAIRS + "".join(f"{cell},\n" for cell in cells)
    assert fit_all(content, target="y").model["training"]["rows"] == 11


def test_the_summary_counts_a_remark_that_is_left_as_a_row_with_no_target(fit_all, summary):
    result = fit_all("g,x,y\n" + DATA + "provisional,,\n")
    assert "Set aside 1 row with no target." in summary(result, "summary.md")


def test_empty_rows_at_the_end_are_no_guess(fit_all):
    assert "Skipped" not in fit_all("x,y\n" + PAIRS + ",\n,\n").output


@pytest.mark.parametrize("last", ["Total,3,6", "a,75,151", "a,,"])
def test_rows_that_only_resemble_totals_stay(fit_all, last):
    assert fit_all(f"g,x,y\n{DATA}{last}\n").summary.rows == 11
