"""fitline as a scikit-learn regressor. Only this module needs scikit-learn."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import check_array, check_consistent_length, column_or_1d
from sklearn.utils.validation import check_is_fitted, validate_data

from fitline.api import fit
from fitline.errors import FitlineError
from fitline.forks import check_not_forked
from fitline.names import unique_names
from fitline.table import frames
from fitline.table.cells.values import as_text


@dataclass(eq=False, repr=False, kw_only=True)
class Regressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Fits all the rows that it is given, with the params of `fitline.fit`.

    A frame may hold categories, dates and gaps. An array's columns are called x0, x1, and so on.
    The target is called y, unless it is a series with a name. `model_` is the `fitline.Model`.
    """

    read: Any = None
    weight: Any = None
    seed: Any = 42
    split: Any = "random"
    split_by: Any = None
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

    def fit(self, X: Any, y: Any) -> Self:
        table = self._table(X, reset=True)
        if y is None:
            raise FitlineError("Regressor requires y to be passed, but the target y is None.")
        target = unique_names([*table.columns, str(getattr(y, "name", None) or "y")])[-1]
        values = check_array(y, ensure_2d=False, dtype=float, input_name="y")
        values = column_or_1d(values, warn=True)
        check_consistent_length(X, values)
        if len(values) < 2:
            raise FitlineError("A fit needs more than 1 sample.")
        table = table.with_columns(pl.Series(target, values))
        params = self.get_params() | {"read": {**(self.read or {}), "totals": "keep"}}
        self.model_ = fit(table, target=target, train_fraction=1, **params)
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        predicted = self.model_.predict(self._table(X, reset=False))
        return predicted["prediction"].to_numpy(writable=True)

    def _table(self, X: Any, reset: bool) -> pl.DataFrame:
        check_not_forked()
        if frames.is_frame(X) and not reset and self.weight:  # which new rows may lack
            own = unique_names([str(name) for name in X.columns])
            return pl.DataFrame({name: frames.column(X, at) for at, name in enumerate(own)})
        if frames.is_frame(X):
            validate_data(self, X, reset=reset, skip_check_array=True)
            columns = [_column(X, index, dtype) for index, dtype in enumerate(X.dtypes)]
        else:
            X = validate_data(self, X, reset=reset, dtype=float, ensure_all_finite="allow-nan")
            columns = [pl.Series(column) for column in X.T]
        names = getattr(self, "feature_names_in_", [f"x{index}" for index in range(len(columns))])
        return pl.DataFrame(dict(zip(unique_names(list(names)), columns, strict=True)))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _column(table: Any, index: int, dtype: object) -> pl.Series:
    cells = frames.column(table, index)
    return as_text(cells).cast(pl.Categorical) if frames.is_category(dtype) else cells
