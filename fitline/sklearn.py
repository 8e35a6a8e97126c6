"""fitline as a scikit-learn regressor and classifier. Only this module needs scikit-learn."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from fitline.api import fit
from fitline.errors import FitlineError
from fitline.forks import check_not_forked
from fitline.names import unique_names
from fitline.table import frames
from fitline.table.cells.values import as_text


@dataclass(eq=False, repr=False, kw_only=True)
class _Estimator(BaseEstimator):  # type: ignore[misc]
    """Fits all the rows that it is given, with the params of `fitline.fit`.

    A frame may hold categories, dates and gaps. An array's columns are called x0, x1, and so on.
    The target is called y, unless it is a series with a name. `model_` is the `fitline.Model`.
    """

    read: Any = None
    family: Any = "auto"
    positive: Any = None
    exposure: Any = None
    weight: Any = None
    seed: Any = 42
    split: Any = "random"
    split_by: Any = None
    columns: Any = None
    drop: Any = None
    categorical: Any = None
    baseline: Any = None
    log: Any = None
    incomplete: Any = "fill"
    errors_by: Any = None
    terms: Any = "plain"
    degree: Any = 1
    curves: Any = None
    calendar: Any = None
    pairs: Any = None
    intercept: Any = True
    scaler: Any = "standard"
    solver: Any = "gd"
    lr: Any = "auto"
    tolerance: Any = 1e-10
    max_itr: Any = None
    initial_weight: Any = 1.0
    l2: Any = 0.0
    l1: Any = 0.0
    errors: Any = "auto"
    coverage: Any = 0.9

    def _fit(self, table: pl.DataFrame, y: Any, values: np.ndarray, **changes: Any) -> Self:
        """`values` are the numbers that stand for `y`."""
        check_consistent_length(table, values)
        if len(values) < 2:
            raise FitlineError("A fit needs more than 1 sample.")
        target = unique_names([*table.columns, str(getattr(y, "name", None) or "y")])[-1]
        table = table.with_columns(pl.Series(target, values))
        params = self.get_params() | {"read": {**(self.read or {}), "totals": "keep"}} | changes
        self.model_ = fit(table, target=target, train_fraction=1, **params)
        return self

    def _targets(self, y: Any, dtype: type | None) -> np.ndarray:
        if y is None:
            name = type(self).__name__
            raise FitlineError(f"{name} requires y to be passed, but the target y is None.")
        return column_or_1d(check_array(y, ensure_2d=False, dtype=dtype, input_name="y"), warn=True)

    def _predictions(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        predicted = self.model_.predict(self._table(X, reset=False))
        return predicted["prediction"].to_numpy(writable=True)

    def _table(self, X: Any, reset: bool) -> pl.DataFrame:
        check_not_forked()
        if frames.is_frame(X) and not reset and self.weight:  # which new rows may lack
            own = unique_names([str(name) for name in X.columns])
            return pl.DataFrame(dict(zip(own, frames.columns(X, range(len(own))), strict=True)))
        if frames.is_frame(X):
            validate_data(self, X, reset=reset, skip_check_array=True)
            cells = frames.columns(X, range(len(X.columns)))
            columns = list(map(_column, cells, X.dtypes, strict=True))
        else:
            X = validate_data(self, X, reset=reset, dtype=float, ensure_all_finite="allow-nan")
            columns = [pl.Series(column) for column in X.T]
        names = getattr(self, "feature_names_in_", [f"x{index}" for index in range(len(columns))])
        return pl.DataFrame(dict(zip(unique_names(list(names)), columns, strict=True)))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class Regressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """Predicts the mean of the target under any family, with the params of `fitline.fit`."""

    def fit(self, X: Any, y: Any) -> Self:
        return self._fit(self._table(X, reset=True), y, self._targets(y, float))

    def predict(self, X: Any) -> np.ndarray:
        predictions = self._predictions(X)
        if labels := self.model_.file.encoding.target.labels:  # these are probabilities
            return predictions * float(labels.positive) + (1 - predictions) * float(labels.negative)
        return predictions


class Classifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """Tells two classes apart, with the params of `fitline.fit`.

    In `model_`, the target is 1 for the class that `positive` names, or else for `classes_[1]`.
    """

    def fit(self, X: Any, y: Any) -> Self:
        table, labels = self._table(X, reset=True), self._targets(y, None)
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        if len(self.classes_) != 2:
            found = "one class" if len(self.classes_) == 1 else f"{len(self.classes_)} classes"
            raise FitlineError(f"Only binary classification is supported, and y has {found}.")
        if str(self.family).lower() not in ("auto", "binomial"):
            raise FitlineError(f"A Classifier's family is binomial, and not {self.family}.")
        positive = self.classes_[1] if self.positive is None else self.positive
        if positive not in self.classes_.tolist():
            raise FitlineError(f'positive: y has no class "{positive}".')
        self._is_positive = self.classes_ == positive
        return self._fit(table, y, 1.0 * (labels == positive), family="binomial", positive=None)

    def predict_proba(self, X: Any) -> np.ndarray:
        """A column for each of `classes_`."""
        probabilities = self._predictions(X)[:, None]
        return np.where(self._is_positive, probabilities, 1 - probabilities)

    def predict(self, X: Any) -> np.ndarray:
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def _column(cells: pl.Series, dtype: object) -> pl.Series:
    return as_text(cells).cast(pl.Categorical) if frames.is_category(dtype) else cells
