"""The scikit-learn regressor and classifier."""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from fitline.pipeline import FOR_ANY_TABLE
from fitline.sklearn import Classifier, Regressor
from tests.forms import sample
from tests.helpers import DEFAULTS, numeric_table


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", [Regressor, Classifier])
def test_scikit_learns_own_checks(estimator):
    assert len(check_estimator(estimator())) > 40


def test_the_regressor_has_every_param_with_fits_default():
    expected = {
        key: value
        for key, value in (DEFAULTS | FOR_ANY_TABLE).items()
        if key not in ("target", "train_fraction", "horizon", "series")
    }
    assert Regressor().get_params() == {
        key: None if isinstance(value, list | dict) else value for key, value in expected.items()
    }


def test_the_regressor_in_scikit_learns_tools():
    *x, y = numeric_table().to_numpy().T
    ours, theirs = (
        cross_val_score(make_pipeline(StandardScaler(), r), np.transpose(x), y)
        for r in (Regressor(), LinearRegression())
    )
    np.testing.assert_allclose(ours, theirs)
    frame = sample().to_pandas()
    search = GridSearchCV(Regressor(), {"l2": np.array([100, 1e-3]), "drop": [["Fläche"], None]})
    search.fit(frame.drop(columns="price"), frame["price"])
    assert search.best_params_ == {"l2": 1e-3, "drop": None}
    assert search.best_estimator_.model_.metrics["train"]["rows"] == len(frame)


def test_the_regressor_needs_no_weights_to_predict():
    frame = numeric_table().to_pandas().assign(w=np.arange(200) % 5 + 1)
    x, y = frame.drop(columns=["y", "w"]), frame["y"]
    ours, theirs = (
        Regressor(weight="w").fit(x.assign(w=frame["w"]), y),
        LinearRegression().fit(x, y, frame["w"]),
    )
    np.testing.assert_allclose(ours.predict(x), theirs.predict(x), atol=1e-7)


@pytest.mark.parametrize("positive", [None, "cheap"])
def test_the_classifier_is_logistic_regression(positive):
    frame = numeric_table(noise=5).to_pandas()
    x, y = frame.drop(columns="y"), np.where(frame["y"] > 2, "dear", "cheap")
    ours = Classifier(positive=positive).fit(x, y)
    theirs = LogisticRegression(alpha=0, solver="newton-cholesky", tol=1e-12).fit(x, y)
    np.testing.assert_allclose(ours.predict_proba(x), theirs.predict_proba(x), atol=1e-8)
    assert list(ours.predict(x)) == list(theirs.predict(x))
    assert list(ours.classes_) == ["cheap", "dear"]


@pytest.mark.parametrize(
    ("values", "params"),
    [
        ((0, 1), {}),
        ((0, 1), {"positive": 0}),
        ((3, 7), {"family": "binomial"}),
        ((3, 7), {"family": "poisson"}),
    ],
)
def test_the_regressor_predicts_the_mean_under_any_family(values, params):
    group, y = np.repeat([0.0, 1.0], 4), np.take(values, [0, 0, 0, 1, 0, 1, 1, 0])
    predicted = Regressor(**params).fit(group[:, None], y).predict([[0], [1]])
    np.testing.assert_allclose(predicted, [y[:4].mean(), y[4:].mean()])
