import gzip
import io
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from fitline import FitlineError
from tests.forms import FORMS, cells, parquet, sample, text, xlsx
from tests.helpers import BOSTON, CASES, mixed_table, numeric_table


def assert_same_scores(one, other):
    assert one.scores["split"] == other.scores["split"]
    for side in ("train", "test"):
        assert one.scores[side] == pytest.approx(other.scores[side], rel=2e-6)


@pytest.mark.parametrize(("seed", "form"), list(enumerate(FORMS)))
@pytest.mark.usefixtures("small_parts")
@pytest.mark.slow
def test_every_form_gives_the_same_fit(run, form, seed):
    table = sample(seed)
    clean, other = (
        run(table, solver="exact"),
        run(FORMS[form](table), solver="exact", target="PRICE "),
    )
    assert len(other.summary.parts) > 1
    assert_same_scores(other, clean)
    for name in ("Fläche", "age", "sold", "region=west"):
        assert other.coefficients[name] == pytest.approx(clean.coefficients[name], rel=1e-8)


@pytest.mark.parametrize(
    ("name", "expected", "left_out"),
    [
        ("large-offset", {"time": 2}, {}),
        ("tiny-and-constant", {"dose": 3e12, "(intercept)": 1}, {"batch": "constant"}),
        (
            "same-in-two-units",
            {"celsius": 2, "(intercept)": 5},
            {"kelvin": "determined by celsius"},
        ),
        ("constant-target", {"(intercept)": 5}, {}),
        ("region-named-na", {"region=NA": 10, "size": 2}, {}),
        ("trailing-separator", {"a": 2, "b": 3}, {}),
        ("day-first", {"day": 1}, {}),
        ("european-export", {"Fläche": 20, "Zimmer": 100}, {}),
    ],
)
def test_cases_that_trip_other_tools(run, name, expected, left_out):
    result = run(CASES / f"{name}.csv", train_fraction=1)
    assert {term: result.coefficients[term] for term in expected} == pytest.approx(
        expected, rel=1e-8
    )
    assert result.model["left_out"] == left_out
    assert result.scores["train"]["rmse"] < (1e-9 if name == "large-offset" else 1e-6)
    assert result.scores["train"]["r2"] == (None if name == "constant-target" else 1)
    assert "test" not in result.scores


ROWS = "".join(f"{x},{x * x}\n" for x in range(2, 400))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CASES / "extra-cell.csv", "line 4 has 4 cells"),
        (CASES / "typo-in-number.csv", 'line 5: column "area" has "8O"'),
        ("x,y\n8O,1\n" + ROWS, 'line 2: column "x" has "8O"'),
        ("Title\n\nx,y\n" + ROWS + "\nmany,3\n", 'line 403: column "x" has "many"'),
        ("x,y\n" + ROWS + "4,inf\n", 'line 400: column "y" has "inf"'),
        ("x,y\n" + ROWS + "4\n5,6\n", "line 400 has 1 cell,"),
        ("x,y\n" + ROWS + "4,5,6\n", "line 400 has 3 cells"),
        ('n,x,y\n"a\nb",1,2\nc,2,3\nd,3,4\ne,?!,5\n', 'line 6: column "x" has "\\?!"'),
        ('x,y,n\n1,2,a\n2,3,"b\n3,4,c\n4,5,d\n', "line 3 opens a quote"),
        ('x,y\n"1,234",1\n"2,500",2\n"3,100",4\n', r'"1,234".*read\.decimal'),
        ("x;y\n1.234;1\n2.500;2\n3.100;4\n", r'"1.234".*read\.decimal'),
        ("x;y\n1,5;1\n2,5;2\n3.5;4\n", r'line 4.*"3.5".*read\.decimal'),
        ("d,y\n01/02/2024,1\n03/04/2024,2\n05/06/2024,4\n", r"01/02/2024.*read\.dates"),
        ("d,y\n13/02/2024,1\n14/02/2024,2\n02/15/2024,4\n", r"line 4.*read\.dates"),
        ("d,y\n2024-01-01,1\n2024-01-02,2\n2024-02-30,4\n", "line 4.*not a date"),
        ("x,y\n$1,1\n€2,2\n$3,4\n", "one unit"),
        ("x,y\n10%,1\n0.2,2\n30%,4\n", "one unit"),
        ("0,1,2\n5,3,8\n6,1,9\n7,7,2\n9,9,9\n", r"read\.header"),
        ("land,2020\na,1.5\nb,2.5\nc,4.5\n", r"read\.header"),
        ("d,y\n24-03-01,1\n24-03-02,2\n24-03-15,4\n", "year may come first"),
        ("x\ty\n950 €\t1\n1.200 €\t2\n1.500 €\t4\n", r"read\.decimal"),
        ("x,y,id\n5,2,1\n7,1,2\n9,4,3\n", "numbers the rows"),
        ("x,y,,\n5,2,,\n7,1,mean,2.3\n9,4,,\n", "has no name"),
        ("g,x,y\na,no,data\n" + "a,1,2\nb,2,5\n" * 5, 'line 2: column "y" has "data"'),
        ("8O,1\n" + ROWS, r"\(8O, 1\).*read\.header"),
        ("", "is empty"),
        (" \n\n", "is empty"),
        ("x,y\n", "no rows"),
        ("x,y", "no rows"),
        ("x,y\n1,a\n2,b\n3,c\n", "holds text.*numbers: x"),
        ("x,y\n1,no\n2,no\n3,no\n", 'holds only "no"'),
        ("x,y\n1,\n2,\n3,\n", "holds no values"),
        (gzip.compress(b"x,y\n" + ROWS.encode())[:-30], "damaged gzip"),
        (b"PAR1 and no more", "damaged Parquet"),
        (b"PK\x03\x04 and no more", "not a workbook"),
        (np.random.default_rng(0).bytes(5000), "not a table"),
        (
            parquet(pl.DataFrame({"x": [1.0, 2.0, np.inf], "y": [1, 2, 3]})),
            'row 3: column "x" has "inf"',
        ),
        (
            xlsx(pl.DataFrame({"x": ["1", "2", "3", "4o"], "y": [1, 2, 3, 5]})),
            'row 7: column "x" has "4o"',
        ),
    ],
    ids=lambda value: str(value)[-24:] if isinstance(value, str) else "file",
)
@pytest.mark.usefixtures("small_parts")
def test_one_message_says_what_to_mend(fit_all, content, message):
    with pytest.raises(FitlineError, match=message):
        fit_all(content)


@pytest.mark.parametrize(
    ("content", "read", "slope"),
    [
        ('x,y\n"1,000",1\n"2,000",2\n"4,000",4\n', {"decimal": "."}, 0.001),
        ('x,y\n"1,000",1\n"2,000",2\n"4,000",4\n', {"decimal": ","}, 1),
        ("x;y\n1.000;1,5\n2.000;2,5\n4.000;4,5\n", {}, 0.001),
        ("x,y\n1.000,1\n2.000,2\n4.000,4\n", {}, 1),
        ("x,y\n01/02/2024,1\n01/03/2024,2\n01/05/2024,4\n", {"dates": "month-first"}, 1),
        ("x:y\n1:2\n2:4\n4:8\n", {"separator": ":"}, 2),
        ("x,y\n1,2\n2,4\n4,8\n-9,\n5,-9.0\n6,gone\n", {"missing": [-9, "gone"]}, 2),
        ("# x y\n1 2\n2 4\n4 8\n", {}, 2),
        ("x,é\n1,2\n2,4\n4,8\n".encode("cp850"), {"encoding": "cp850"}, 2),
    ],
)
def test_what_settles_a_doubt(fit_all, content, read, slope):
    assert fit_all(content, read=read).coefficients["x"] == pytest.approx(slope)


@pytest.mark.parametrize(
    ("header", "read", "names"),
    [
        ("a,a,,A,y", {}, ["a", "a_2", "x3", "A", "y"]),
        ("a,2019,2020,7,y", {}, ["a", "2019", "2020", "7", "y"]),
        (
            "2024-01,2024-02,1-5 score,3.5mm,y",
            {},
            ["2024-01", "2024-02", "1-5 score", "3.5mm", "y"],
        ),
        ("2020,2015,2010,2005,2000", {}, ["2020", "2015", "2010", "2005", "2000"]),
        ("0,1,2,3,4", {}, ["0", "1", "2", "3", "4"]),
        ("2019,2020,2021,2022,2023", {}, ["2019", "2020", "2021", "2022", "2023"]),
        ("5,3,8,1,2", {"header": True}, ["5", "3", "8", "1", "2"]),
        ("?,3,NA,1,2", {}, ["x1", "x2", "x3", "x4", "x5"]),
        ('*,^a.*$,"say ""$x$""",a|b,цена', {}, ["*", "^a.*$", 'say "$x$"', "a|b", "цена"]),
    ],
)
def test_column_names(fit_all, header, read, names):
    result = fit_all(
        f"{header}\n{numeric_table(columns=4).write_csv(include_header=False)}", read=read
    )
    assert [*list(result.coefficients)[1:], result.model["target"]] == names


def test_names_like_patterns_stay_names_in_parquet(fit_all):
    table = mixed_table().rename({"size": "*", "age": "^a.*$", "region": "^r$"})
    assert list(fit_all(parquet(table)).coefficients)[1:4] == ["*", "^a.*$", "^r$=north"]


@pytest.mark.parametrize("encoding", ["gbk", "utf-8", "utf-16"])
def test_chinese(fit_all, encoding):
    table = (
        mixed_table()
        .rename({"size": "面积", "price": "价格"})
        .with_columns(pl.col("region").replace({"north": "北京", "west": "上海"}))
    )
    assert {"面积", "region=北京"} < set(
        fit_all(table.write_csv().encode(encoding), target="价格").coefficients
    )


@pytest.mark.usefixtures("small_parts")
def test_the_first_accent_may_come_late(fit_all):
    content = "town,y\n" + "Bern,1\n" * 900 + "Zürich,3\n" * 9
    assert fit_all(content.encode("cp1252")).coefficients["town=Zürich"] == pytest.approx(2)


@pytest.mark.parametrize("part_cells", [2_000_000, 50_000])
def test_a_fraction_after_200000_whole_numbers(fit_all, monkeypatch, part_cells):
    monkeypatch.setattr("fitline.load.source.PART_CELLS", part_cells)
    result = fit_all("x,y\n" + "1,2\n" * 200_000 + "2.5,5\n")
    assert result.coefficients["x"] == pytest.approx(2)


@pytest.mark.usefixtures("small_parts")
def test_a_late_cell_can_show_that_the_text_matters(fit_all):
    result = fit_all("code,y\n" + "7,1\n" * 900 + "007,3\n" * 9, categorical=["code"])
    assert result.coefficients["code=007"] == pytest.approx(2)
    assert "x=1.50" in fit_all("x,y\n" + "1.50,1\n" * 900 + "big,3\n" * 2000).coefficients


def test_long_whole_numbers_stay_apart(fit_all):
    for stem in (10**17, 10**21):
        content = "code,y\n" + f"{stem + 1},1\n{stem + 2},3\n" * 9
        assert fit_all(content, categorical=["code"]).coefficients[
            f"code={stem + 2}"
        ] == pytest.approx(2)


@pytest.mark.parametrize("separator", ["ab", '"', "§", "\n"])
def test_a_separator_is_one_plain_character(fit_all, separator):
    with pytest.raises(FitlineError, match="separator must be one character"):
        fit_all("x,y\n" + ROWS, read={"separator": separator})


def test_half_the_cells_in_another_spelling_are_an_error(fit_all):
    rows = "".join(f"{n}{'.,'[n % 2]}5;{n}\n" for n in range(20))
    with pytest.raises(FitlineError, match=r'line 3.*"1,5"'):
        fit_all("x;y\n" + rows)


def test_typed_numbers_never_pass_through_a_decimal_reading(fit_all):
    x = [1.125, 2.125, 4.125, 6.125]
    rows = [
        ["x", "z", "y"],
        *([v, f"{v**2:.1f}".replace(".", ","), 2 * v] for v in x),
        ["n/a", "1,5", 6.75],
    ]
    table = pl.DataFrame(rows[1:-1], rows[0], orient="row").cast({"x": pl.Decimal(9, 3)})
    for content in (workbook(Data=dict(enumerate(rows))), parquet(table)):
        assert fit_all(content, read={"decimal": ","}).coefficients["x"] == pytest.approx(2)


def test_what_pandas_puts_in_parquet(fit_all):
    frame = numeric_table().to_pandas().assign(v0=pd.period_range("2001-01", periods=200, freq="M"))
    result = fit_all(frame.set_index(pd.Index(np.arange(200) ** 2, name="house")).to_parquet())
    assert (list(result.coefficients)[1:3], result.model["target"]) == (["house", "v0"], "y")


def test_a_bad_column_matters_only_if_it_is_used(fit_all):
    assert list(fit_all(CASES / "typo-in-number.csv", drop="AREA").coefficients) == ["(intercept)"]


def test_a_folder_of_files_in_any_format_and_column_order(run, tmp_path):
    table, folder = sample(), tmp_path / "tables"
    folder.mkdir()
    (folder / "a.csv").write_text(text(cells(table[:40])))
    (folder / "b.parquet").write_bytes(
        parquet(table[40:80].select(reversed(table.columns)).rename(str.upper))
    )
    (folder / "c.xlsx").write_bytes(xlsx(table[80:]))
    (folder / "README.md").write_text("About these files")
    assert_same_scores(run(folder), run(table))
    (folder / "d.csv").write_text(text(cells(table.drop("age"))))
    with pytest.raises(FitlineError, match=r"d\.csv lacks age"):
        run(folder)


def workbook(**sheets):
    with xlsxwriter.Workbook(buffer := io.BytesIO()) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for index, row in rows.items():
                sheet.write_row(index, 0, row)
    return buffer.getvalue()


def test_a_workbook_with_several_tables_needs_a_sheet(fit_all):
    tables = {
        name: dict(enumerate([["x", "y"], *([x * 1e-12, x * k] for x in range(9))]))
        for name, k in (("Old", 1), ("New", 2))
    }
    with pytest.raises(FitlineError, match=r"Old, New.*read\.sheet"):
        fit_all(workbook(**tables))
    for sheet in ("new", 2):
        assert fit_all(workbook(**tables), read={"sheet": sheet}).coefficients[
            "x"
        ] == pytest.approx(2e12)


def test_a_workbook_past_the_limits_is_refused(fit_all):
    with pytest.raises(FitlineError, match="past the limit"):
        fit_all(workbook(Far={0: ["x"], 1_000_000: [1] * 1000}))
    with (
        zipfile.ZipFile(
            buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1
        ) as archive,
        archive.open("sheet.xml", "w") as member,
    ):
        for _ in range(501):
            member.write(bytes(10**6))
    with pytest.raises(FitlineError, match="past the limit"):
        fit_all(buffer.getvalue())


def test_boston_without_its_header(run):
    result = run(BOSTON.read_text().split("\n", 1)[1])
    assert result.model["target"] == "x14"
    assert_same_scores(result, run(BOSTON))
