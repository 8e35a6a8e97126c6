from fractions import Fraction

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fitline import FitlineError
from tests.helpers import BOSTON, STAGES, mixed_table, numeric_table


def with_feature(values, name="c"):
    return numeric_table(rows=len(values), columns=1).insert_column(0, pl.Series(name, values))


def level_terms(result):
    return [name.removeprefix("c=") for name in result.coefficients if name.startswith("c=")]


def repeated(**counts):
    return with_feature([level for level, count in counts.items() for _ in range(count)])


@pytest.mark.parametrize(
    ("counts", "terms"),
    [
        ({"a": 39, "b": 40, "c": 50}, ["a", "c"]),
        ({"a": 100, "b": 5, "c": 4, "d": 3}, ["b", "c", "d"]),
        ({"a": 100, "b": 5} | dict.fromkeys("cdefghijkl", 3), ["b", "(other)"]),
        ({"a": 16, "b": 2, "c": 2}, ["b", "c"]),
        ({"a": 30, "": 9, "NA": 9, "-": 9}, ["(missing)", "-", "NA"]),
        ({"a": 30, "Big": 9, "BIG": 2, " big": 1}, ["Big"]),
        ({"no": 20, "False": 9, "yes": 9, "TRUE": 2}, ["yes"]),
        ({"08:10": 9, "8:55": 9, "17:00": 9}, ["17"]),
    ],
)
def test_levels(fit_all, counts, terms):
    assert level_terms(fit_all(repeated(**counts))) == terms


@pytest.mark.usefixtures("small_parts")
def test_there_is_no_cap_on_levels(fit_all):
    result = fit_all(repeated(**{f"k{n:03}": 6 if n < 100 else 5 for n in range(130)}))
    assert level_terms(result) == [f"k{n:03}" for n in range(1, 130)]


def test_people_named_in_categorical_are_never_pooled(fit_all):
    """Each person's own level goes with x, so pooling them would inflate its effect."""
    random = np.random.default_rng(0)
    person = np.repeat(np.arange(545), 4)
    own = random.normal(size=545)[person]
    x = own + random.normal(size=len(person))
    table = pl.DataFrame({"c": person, "x": x, "y": x + 2 * own + random.normal(size=len(x))})
    result = fit_all(table, categorical=["c"])
    within = table.select(pl.col("x", "y") - pl.col("x", "y").mean().over("c"))
    assert len(level_terms(result)) == 544
    assert result.coefficients["x"] == pytest.approx(
        within["x"].dot(within["y"]) / within["x"].dot(within["x"])
    )


def test_at_the_term_limit_the_rarest_levels_are_pooled_first(fit_all, monkeypatch):
    monkeypatch.setattr("fitline.normalise.entry.MAX_TERMS", 6)
    table = repeated(a=40, b=9, c=8, d=7, e=6, f=5).insert_column(
        0, pl.Series("k", list("pqr") * 25)
    )
    result = fit_all(table, categorical=["k"])
    assert level_terms(result) == ["b", "c", "(other)"] and len(result.coefficients) == 7
    assert "rarest levels of c are pooled" in result.output


@pytest.mark.parametrize("name", ["zip", "Postcode", "host_id", "storeId", "postal code"])
def test_a_code_is_no_quantity(fit_all, name):
    table = with_feature([10001.0, 2116.0, 7307.0] * 9, name)
    assert f"{name}=7307" in fit_all(table).coefficients
    assert f"log({name})" in fit_all(table, log=[name]).coefficients


def test_a_date_is_kept_in_preference_to_a_row_counter(fit_all):
    days = pl.date_range(pl.date(2024, 1, 1), pl.date(2024, 1, 30), eager=True)
    table = with_feature(days, "day").insert_column(0, pl.Series("instant", range(1, 31)))
    assert fit_all(table).model["left_out"] == {"instant": "determined by day"}


def test_zeros_under_log_take_one_more(fit_all):
    x = np.arange(20.0) ** 2
    result = fit_all(pl.DataFrame({"x": x, "y": 3 * np.log1p(x)}), log=["x"])
    assert result.coefficients["log(1+x)"] == pytest.approx(3)


def test_no_advice_would_wipe_another_columns_values(fit_all):
    table = with_feature([3, 8, 5, 999] * 9).with_columns(v0=np.arange(36) * 37 + 74)
    assert "read.missing" not in (output := fit_all(table).output) and "999 lies far" in output


@pytest.mark.usefixtures("small_parts")
def test_counting_levels_in_bounded_memory_still_finds_the_frequent_ones(fit_all, monkeypatch):
    monkeypatch.setattr("fitline.normalise.profile.MOST_COUNTED", 20)
    values = [["common", "usual", f"rare {n}"][n % 3] for n in range(1500)]
    assert level_terms(fit_all(with_feature(values))) == ["usual", "(other)"]


@pytest.mark.parametrize(
    ("name", "values", "left_out"),
    [
        ("ID", range(1, 31), True),
        ("CustomerId", range(30), True),
        ("Unnamed: 0", range(30), True),
        ("valid", range(30), False),
        ("id", range(5, 35), True),
        ("room no", range(5, 35), False),
        ("who", [f"person {n}" for n in range(30)], True),
    ],
)
def test_identifiers(fit_all, name, values, left_out):
    table = with_feature(list(values), name)
    assert fit_all(table).model["left_out"] == ({name: "identifier"} if left_out else {})
    assert name not in fit_all(table, categorical=[name], l2=1).model["left_out"]


def test_numbers_can_be_categories_and_yes_or_no_a_target(fit_all):
    assert level_terms(fit_all(with_feature([1.0, 1.0, 2.5, 3.0] * 9), categorical=["c"])) == [
        "2.5",
        "3",
    ]
    result = fit_all("won,x\nyes,1\nno,0\nYES,1\nno,0\n", target="won", family="normal")
    assert result.coefficients["x"] == pytest.approx(1)


@given(
    unit=st.integers(-12, 12),
    offset=st.floats(-1e6, 1e6),
    degree=st.integers(1, 3),
    l2=st.sampled_from([0, 0.1]),
)
def test_units_and_offsets_change_no_prediction(run, unit, offset, degree, l2):
    def predictions(table):
        result = run(table, stages=STAGES[:4], solver="exact", degree=degree, l2=l2)
        assert result.model["left_out"] == {}
        return result.load().predict(table).to_numpy()

    table = numeric_table()
    np.testing.assert_allclose(
        predictions(table.with_columns((pl.col("v1") + offset) * 10.0**unit)),
        predictions(table),
        atol=1e-6,
    )


@given(seed=st.integers(0, 999), unit=st.integers(-9, 9))
def test_a_duration_is_determined_by_its_two_timestamps(fit_all, seed, unit):
    random = np.random.default_rng(seed)
    start, duration = random.uniform(1.7e9, 1.7001e9, 50), random.uniform(1, 60, 50)
    table = pl.DataFrame(
        {
            "start": start,
            "end": start + duration,
            "duration": duration * 10.0**unit,
            "other": random.random(50),
            "y": random.random(50),
        }
    )
    assert fit_all(table).model["left_out"] == {"duration": "determined by start, end"}
    assert fit_all(table, l2=0.1).model["left_out"] == {}


def test_products_of_a_left_out_term_go_with_it(fit_all):
    table = with_feature([0, 1] * 20).insert_column(0, pl.Series("k", [0.1] * 40))
    for l2 in (0, 1):
        assert set(fit_all(table, degree=3, l2=l2).coefficients) == {
            "(intercept)",
            "c",
            "v0",
            "c*v0",
            "v0^2",
            "c*v0^2",
            "v0^3",
        }


def test_a_number_that_a_category_determines_keeps_its_products(fit_all):
    shop = np.arange(200) % 4
    table = with_feature(np.array(list("abcd"))[shop]).insert_column(
        1, pl.Series("size", np.array([10, 25, 70, 40])[shop])
    )
    result = fit_all(table.with_columns(y=pl.col("size") * pl.col("v0")), degree=2)
    assert result.coefficients == pytest.approx(
        dict.fromkeys(result.coefficients, 0) | {"size*v0": 1}, abs=1e-9
    )


def test_a_column_may_have_the_name_of_a_product(fit_all):
    table = numeric_table(columns=1).select(
        "v0", (pl.col("v0") ** 2).alias("v0^2"), y=3 * pl.col("v0") ** 2
    )
    result = fit_all(table, degree=2)
    assert result.coefficients["v0^2"] == pytest.approx(3) and "v0^2_2" in result.model["left_out"]


def test_a_code_is_noticed_in_a_logged_column(fit_all):
    assert "`read.missing: [9999]`" in fit_all(with_feature([3, 8, 5, 9999] * 9), log=["c"]).output


def test_through_the_origin_a_constant_stays(fit_all):
    result = fit_all("zero,k,x,y\n0,2,1,7\n0,2,2,10\n0,2,4,16\n", intercept=False)
    assert result.coefficients == pytest.approx({"k": 2, "x": 3})


def test_a_high_power_far_from_zero_matches_exact_arithmetic(fit_all):
    coefficients = [Fraction(n, 7) for n in (3, -5, 2, 9, -1, 4)]
    rows = [
        f"{x},{float(sum(c * x**k for k, c in enumerate(coefficients)))!r}\n" for x in range(-5, 25)
    ]
    result = fit_all("x,y\n" + "".join(rows), degree=5)
    np.testing.assert_allclose(result.column("coefficient"), [*map(float, coefficients)], rtol=1e-7)


def test_what_is_filled_is_said_and_recorded(fit_all):
    table = mixed_table()
    result, gaps = fit_all(table), table["age"].null_count()
    assert f"age ({gaps} rows)" in result.output
    age = result.model["encoding"]["features"][1]
    assert (age["filled"], age["fill"]) == (gaps, pytest.approx(table["age"].mean()))


@pytest.mark.parametrize(
    ("values", "note"),
    [
        ([3, 8, 5, 4, -200] * 9, "`read.missing: [-200]`"),
        ([3, 8, 5, 4, 9999] * 9, "`read.missing: [9999]`"),
        (list(range(40)), "c counts the rows"),
        ([3, 4, None, None, None] * 9, "Most values of c are missing"),
        ([f"{n * n} {'kg' if n % 2 else 'lb'}" for n in range(40)], "one unit"),
        (["2024-01-05", "2024-03-09", "9999-12-31"] * 9, '`read.missing: ["9999-12-31"]`'),
        ([-1, 0, 1, 2] * 9, None),
        ([60, 75, 90, 99] * 9, None),
    ],
)
def test_notes_on_a_column(fit_all, values, note):
    notes = [n for n in fit_all(with_feature(values)).model["notes"] if "identify rows" not in n]
    assert len(notes) == bool(note) and all(note in found for found in notes)


def test_a_leak_names_just_the_columns_that_make_it(run):
    table = numeric_table(columns=5).with_columns(y=(pl.col("v1") + pl.col("v3")).round(3))
    assert "`drop: [v0, v1, v3]`" in run(table, drop=["v0"]).output


def test_boston_gets_no_notes(run):
    assert "Note" not in run(BOSTON).output


def test_too_many_terms_are_refused_before_any_pass(run, monkeypatch):
    monkeypatch.setattr("fitline.normalise.entry.profile", None)
    with pytest.raises(FitlineError, match="8,567 terms, and the limit is 2,500"):
        run(BOSTON, degree=5)


def test_values_too_large_to_square(run):
    with pytest.raises(FitlineError, match='"v0" are too large'):
        run(numeric_table().with_columns(pl.col("v0") * 1e200))
