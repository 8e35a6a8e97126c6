"""Totals are skipped, and real rows never are."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fitline
from fitline.load import load
from fitline.model.summary import as_text
from fitline.sklearn import Regressor
from fitline.table.params import ReadParams
from fitline.table.store import Memory
from tests.helpers import CASES


def rows_kept(table):
    return load(table, ReadParams(), Memory()).summary.rows


def with_totals(seed, label, on_top=False):
    """Shops within regions, each with its subtotal. A price doesn't add up."""
    random, lines, data = np.random.default_rng(seed), [], []

    def block(name, inner):
        start, at = len(data), len(lines)
        inner()
        x, price, y = np.array(data[start:]).T
        total = f"{label(name)},{x.sum():.0f},{price.mean():.2f},{y.sum():.2f}"
        lines.insert(at if on_top else len(lines), total)

    def shop(name):
        for _ in range(random.integers(2, 30)):
            data.append(
                [random.integers(1, 99), random.integers(1, 9), round(random.uniform(10, 99), 2)]
            )
            lines.append(f"{name},{data[-1][0]},{data[-1][1]},{data[-1][2]}")

    def region(letter):
        for name in (f"{letter}{n}" for n in range(3)):
            block(name, lambda name=name: shop(name))

    block("Grand", lambda: [block(letter, lambda letter=letter: region(letter)) for letter in "ab"])
    return "shop,x,price,y\n" + "\n".join(lines) + "\n", len(data)


@pytest.mark.usefixtures("small_parts")
@pytest.mark.parametrize("label", ["{} Total".format, "Subtotal".format, "".format])
@pytest.mark.parametrize("on_top", [False, True])
@settings(max_examples=6)
@given(seed=st.integers(0, 999))
def test_nested_totals_are_skipped_in_any_part(run, label, on_top, seed):
    content, rows = with_totals(seed, label, on_top)
    result = run(content, stages=["load"])
    assert result.summary.rows == rows and "Skipped 9 rows of totals" in result.output


@given(seed=st.integers(0, 999), columns=st.integers(1, 4), most=st.sampled_from([2, 5, 30, 1000]))
def test_a_label_or_a_blank_alone_loses_no_row(run, seed, columns, most):
    random = np.random.default_rng(seed)
    table = pl.DataFrame(random.integers(most, size=(200, columns)), orient="row")
    firms = random.choice(["Total Fuels", "All Saints", "a", "b", "c", "d", "e", ""], 200)
    table.insert_column(
        0, pl.Series("firm", ["a", "b", "c", "d", "e", *firms[5:]]).replace("", None)
    )
    assert run(table, stages=["load"]).summary.rows == 200


NAMES = ["All-Bran", "All", "Total", "Total Care", "Colgate Total", "Sum", "合计", "Milk", None]
RUNS = st.tuples(st.sampled_from(NAMES), st.sampled_from([1, 3.49, 250]), st.integers(3, 40))


@settings(max_examples=80)
@given(
    runs=st.lists(RUNS, min_size=1, max_size=5, unique_by=lambda run: run[0]),
    quantities=st.sampled_from([[1], [1, 1, 1, 2], [1, 2, 3, 5, 10], [0, 0, 0, 0, 0, 1], [1, -1]]),
    by_quantity=st.booleans(),
    numbers=st.sampled_from([["n", "price", "y"], ["n", "y"], ["y"]]),
    seed=st.integers(0, 999),
)
def test_sorted_rows_with_many_repeats_are_never_skipped(
    runs, quantities, by_quantity, numbers, seed
):
    random, rows = np.random.default_rng(seed), []
    for name, price, count in runs:
        sold = random.choice(quantities, count).tolist()
        rows += [[name, n, price, n * price] for n in (sorted(sold) if by_quantity else sold)]
    table = pl.DataFrame(
        rows, ["product", "n", "price", "y"], orient="row", infer_schema_length=None
    )
    assert rows_kept(table.select("product", *numbers)) == len(rows)


def test_groceries(fit_all):
    assert fit_all(CASES / "groceries.csv").summary.rows == 120


def sales(*middle):
    rows = [[f"Firm {n}", 10 + n, 20.5 + 3 * n] for n in range(8)]
    return pl.DataFrame([*rows, *middle, *rows], ["firm", "x", "y"], orient="row")


@pytest.mark.parametrize(("label", "rows"), [("Total", 16), ("Total Care", 17), ("All-Bran", 17)])
def test_a_word_inside_a_name_is_no_label(label, rows):
    assert rows_kept(sales([label, 108, 248.0])) == rows


def test_a_row_is_not_the_total_of_one_row(fit_all):
    assert (
        fit_all(
            pl.concat(
                [sales()[:1].with_columns(firm=pl.lit(name)) for name in ("a", "Total")] + [sales()]
            )
        ).summary.rows
        == 18
    )


def test_subtotals_survive_a_group_of_one_and_a_firm_named_so(fit_all):
    lines = (CASES / "subtotals.csv").read_text().splitlines()[:-1]
    lines[10:10] = ["South,40,90", "South Total,40,90", "Colgate Total,3,7"]
    lines[lines.index("North Total,156,632")] = "North Total,159,639"
    assert fit_all("\n".join(lines) + "\n").summary.rows == 26


@pytest.mark.parametrize("label", ["{} Total", "Sum of {}", "All products", "合計"])
def test_subtotals_on_top_and_a_grand_total_below(fit_all, label):
    table, lines = pl.read_csv(CASES / "subtotals.csv"), ["region,x,y"]
    for region in ("East", "North", "West"):
        rows = table.filter(region=region)
        lines.append(f"{label.format(region)},{rows['x'].sum()},{rows['y'].sum()}")
        lines += rows.write_csv(include_header=False).splitlines()
    assert fit_all("\n".join([*lines, "Grand Total,559,2078\n"])).summary.rows == 24


@pytest.mark.usefixtures("small_parts")
@pytest.mark.parametrize("label", ["Total", None])
@pytest.mark.parametrize("on_top", [False, True])
@pytest.mark.parametrize(
    "groupings", [[["region"]], [["region"], []], [[], ["region", "shop"], ["region"]]]
)
@settings(max_examples=4)
@given(seed=st.integers(0, 999))
def test_totals_that_are_gathered_in_a_block_are_skipped(run, label, on_top, groupings, seed):
    random = np.random.default_rng(seed)
    keys = {name: random.choice(list("abc"), 90) for name in ("region", "shop", "product")}
    table = pl.DataFrame(keys | {name: random.uniform(1, 50, 90).round(2) for name in "xy"})
    sums = pl.col("x", "y").sum()
    totals = [table.group_by(by).agg(sums) if by else table.select(sums) for by in groupings]
    block = pl.concat([table.clear(), *totals], how="diagonal")
    block = block.with_columns(product=pl.lit(label, pl.String))
    whole = pl.concat([block, table] if on_top else [table, block])
    assert run(whole, stages=["load"]).summary.rows == 90


@pytest.mark.parametrize(
    ("line", "blank", "thousands"),
    [
        ('"{}","{}","{}"', "", ","),
        ("{}, {}, {}", "", ""),
        ("{},{},{}", "NULL", ""),
        ("{};{};{}", "", "."),
    ],
)
def test_totals_are_found_however_the_file_was_saved(fit_all, line, blank, thousands):
    rows = [("a", 200, 801), *(("ab"[n % 2], 200 + n, 800 + n * n) for n in range(1, 13))]
    totals = [(blank, 1442, 5965), (blank, 1236, 5086)]
    spelt = [(key, *(f"{n:,}".replace(",", thousands) for n in own)) for key, *own in rows + totals]
    lines = [line.format(*cells) for cells in [("shop", "x", "y"), *spelt]]
    assert fit_all("\n".join(lines) + "\n").summary.rows == 13


@pytest.mark.parametrize("level", ["None", "NA", "-"])
def test_a_level_that_looks_missing_hides_no_subtotal(fit_all, level):
    lines = ["region,extra,x,y"]
    for region in "abc":
        lines += [f"{region},{[level, 'p', 'q'][n % 3]},{200 + n},{500 + n * n}" for n in range(12)]
        lines.append(",,2466,6506")
    assert fit_all("\n".join(lines) + "\n").summary.rows == 36


@pytest.mark.usefixtures("small_parts")
def test_three_decimals_beside_semicolons_keep_no_total(run):
    table = np.random.default_rng(0).integers(1_000, 100_000, (400, 2)) / 1000
    rows = [*(("a", *row) for row in table), ("Total", *table.sum(axis=0))]
    content = "shop;x;y\n" + "".join(f"{shop};{x:.3f};{y:.3f}\n" for shop, x, y in rows)
    assert run(content, stages=["load"]).summary.rows == 400


@pytest.mark.usefixtures("small_parts")
def test_each_column_is_summed_in_its_own_spelling(run):
    table = np.random.default_rng(0).integers(1_000, 10_000, (400, 3))
    rows = ["\t".join(["a", *(f"{n / 1000:.3f}" for n in row)]) for row in table]
    a, b, c = table.sum(axis=0)
    total = f"Shops\t{a:_}\t{b / 1000:.4f}\t{c / 1000:.4f}".replace("_", ".")
    assert run("\n".join(["g\ta\tb\tc", *rows, total]), stages=["load"]).summary.rows == 400


def test_subtotals_are_found_among_thousands_of_gaps():
    """The first 1,100 rows with a blank key are real, but most such rows are totals."""
    gaps = [[key, 100.5 + n] for n in range(1100) for key in ("a", "b", None)]
    groups = [["a", 100.25], ["b", 200.5], [None, 300.75]] * 1500
    table = pl.DataFrame(gaps + groups, ["shop", "y"], orient="row")
    assert rows_kept(table) == table.height - 1500


def ending_in(name, amounts):
    """Twelve sales, which come to 1,234.56, and then some more rows."""
    rows = [("ab"[n % 2], 100.0 + n) for n in range(11)] + [("b", 79.56)]
    return pl.DataFrame(rows + [(name, y) for y in amounts], ["shop", "y"], orient="row")


def test_a_block_may_have_a_column_that_is_no_sum():
    assert rows_kept(ending_in("All", [630.01, 604.55]).with_row_index()) == 12


def test_a_block_sums_half_of_its_columns():
    table = ending_in("All", [630.01, 604.55])
    assert rows_kept(table.with_columns(year=2024, price=3)) == 14


def test_a_block_is_much_shorter_than_its_rows():
    assert rows_kept(ending_in("All", [150] * 7 + [184.55, 0.01])) == 21


def test_a_block_has_a_mark():
    assert rows_kept(ending_in("c", [400, 400, 400.01, 34.55])) == 16


@given(price=st.sampled_from([1, 3.49, 250, 10_000]), groupings=st.integers(1, 3))
def test_round_prices_that_add_up_are_no_block(price, groupings):
    sold = [1, 2, 3, 2] * 4 + [groupings * n for n in (4, 19, 4, 5)]
    table = pl.DataFrame({"plan": [*"abcd" * 4, *["All"] * 4], "y": np.multiply(sold, price)})
    assert rows_kept(table) == 20


@pytest.mark.parametrize("price", [3.49, 10, 250, 2500])
@pytest.mark.parametrize("sold", [[1] * 60 + [60], [0, 0, 0, 1, 1, 2, 2], [1, 1, 1, 2, 2, 3, 10]])
def test_small_sales_and_then_a_large_one(price, sold):
    table = pl.DataFrame({"n": sold, "y": np.multiply(sold, price)})
    assert rows_kept(table) == rows_kept(table.drop("n")) == len(sold)


@pytest.mark.parametrize(
    "amounts",
    [[19.99 / 1.0837 * n for n in [1] * 10 + [10]], [0, 0, 0, 250, 250, 500, 3.49, 3.49]],
    ids=["a converted price", "beside another product"],
)
def test_a_large_sale_is_no_total_although_the_rows_share_no_step(amounts):
    assert rows_kept(pl.DataFrame({"y": np.array(amounts)})) == len(amounts)


@pytest.mark.parametrize("descending", [False, True])
def test_a_series_that_doubles_has_no_total(descending):
    table = pl.DataFrame({"size": 2 ** np.arange(24), "y": 3 + 1.7 * np.arange(24)})
    assert rows_kept(table.sort("size", descending=descending)) == 24


@pytest.mark.parametrize("unit", [1e-9, 0.01, 1, 1000, 1e11])
def test_a_total_with_no_mark_is_found_in_any_unit(unit):
    amounts = np.random.default_rng(0).integers(100, 999, 20)
    assert rows_kept(pl.DataFrame({"y": np.append(amounts, amounts.sum()) * unit})) == 20


def test_a_skipped_total_is_a_note_that_can_be_undone(caplog):
    table = sales(["Total", 108, 248.0])
    model = fitline.fit(table, train_fraction=1)
    for said in (caplog.text, model.file.notes[0], as_text(model.file)):
        assert "Skipped 1 row of totals: the table, row 8" in said and "read.totals: keep" in said
    assert fitline.fit(table, train_fraction=1, read={"totals": "keep"}).file.training.rows == 17
    assert Regressor().fit(table.drop("y"), table["y"]).model_.file.training.rows == 17
