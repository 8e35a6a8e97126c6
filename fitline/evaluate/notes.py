"""What a reader should know of the test score."""

import numpy as np

from fitline.evaluate.side import Side
from fitline.model.file import ModelFile
from fitline.model.notes import naming, the_few_behind
from fitline.names import counted, listed
from fitline.notes import Note
from fitline.split.dataset import Dataset

ROUNDING = 1e-6  # of the target, by which a forecast's float32 lags may be off
FLATTERY = 0.05  # of the RMSE, from which it is worth a note


def score_notes(dataset: Dataset, model: ModelFile, train: Side, test: Side) -> list[Note]:
    has_noise = model.interval and model.interval.noise and model.interval.has_width
    notes = _against_naive(train, test)
    if not test.rows or not has_noise:
        return notes
    if not model.forecast:  # whose rows all differ in series or time
        notes += _copies(dataset, model, train, test)
    if few := the_few_behind(test.rss, test.rows, test.worst):
        share = sum(row.error for row in few) / test.rss
        subject = "One test row makes" if len(few) == 1 else f"{len(few)} test rows make"
        notes.append(naming(f"{subject} {share:.0%} of the test RSS: {{}}.", few))
    return notes


def _against_naive(train: Side, test: Side) -> list[Note]:
    if not train.breakdown or not test.breakdown:
        return []
    naive = train.breakdown.better_naive
    rmse, naive_rmse = test.breakdown.rmse("model"), test.breakdown.rmse(naive)
    if rmse <= naive_rmse + ROUNDING * abs(test.mean):
        return []
    text = f"The model loses to the naive forecast, which repeats the {naive}"
    return [Note(f"{text}: its test RMSE is {rmse:.4g}, against {naive_rmse:.4g}.")]


def _copies(dataset: Dataset, model: ModelFile, train: Side, test: Side) -> list[Note]:
    """Equal cells give equal predictions. Copies flatter only a model that can learn rows."""
    used = model.training.used_freedom or len(model.terms)
    if used < FLATTERY / 50 * model.training.rows:
        return []
    trained, tested = train.sample(), test.sample()
    used = min(used, len(np.unique(trained["predicted"])))  # few distinct ones learn few rows
    train_pairs, test_pairs = (own["actual"] + 1j * own["predicted"] for own in (trained, tested))
    is_copy = np.isin(test_pairs, train_pairs)
    # Small counts are often equal by chance, so each of their rows is taken to be distinct.
    distinct = len(train_pairs) if model.response.has_ties else len(np.unique(train_pairs))
    if is_copy.mean() * used / distinct < FLATTERY / 2:
        return []
    squares = (tested["actual"] - tested["predicted"]) ** 2
    fresh = squares[~is_copy]
    if len(fresh) >= 5 and fresh.mean() < (1 + FLATTERY) ** 2 * squares.mean():
        return []
    others = f" The others have an RMSE of {np.sqrt(fresh.mean()):.4g}." if len(fresh) >= 5 else ""
    places = [dataset.where(point["part"], point["line"]) for point in tested[is_copy][:3]]
    text = (
        f"{counted(int(is_copy.sum()), 'test row')} of {len(tested):,} are copies of "
        "training rows, which flatters "
        f"the score: for example {listed(places, between='; ')}.{others} "
        "Remove the duplicates, or keep them together with `split: group`."
    )
    return [Note.with_places(text)]
