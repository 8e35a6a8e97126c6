"""Correct digits on NIST's linear least-squares sets: python -m benchmarks.accuracy FOLDER

FOLDER holds NAME.csv for each set, and certified.json with each one's degree, intercept,
coefficients and std_errors.
"""

import json
import logging
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

import fitline


def digits(values: Sequence[float], certified: Sequence[str]) -> float:
    """Of the worst value, and at most the 15 that are certified."""
    errors = np.abs(np.array(values) / np.array(certified, float) - 1)
    return float(-np.log10(max(errors.max(), 1e-15)))


def fit_nist(data: Path, certified: dict[str, Any]) -> dict[str, Any]:
    params = {key: certified[key] for key in ("degree", "intercept")}
    model = fitline.fit(
        data, target="y", solver="exact", errors="classical", train_fraction=1, **params
    )
    return msgspec.to_builtins(model.file)


def main(folder: Path) -> None:
    import statsmodels.api as sm
    from sklearn.linear_model import LinearRegression

    print(
        "| set | fitline | statsmodels, "
        "QR | scikit-learn | fitline's standard errors |\n|---|--:|--:|--:|--:|"
    )
    scores = []
    for name, certified in json.loads((folder / "certified.json").read_text()).items():
        rows = np.loadtxt(folder / f"{name}.csv", delimiter=",", skiprows=1)
        y, x = rows[:, 0], np.hstack([rows[:, 1:] ** (k + 1) for k in range(certified["degree"])])
        terms = fit_nist(folder / f"{name}.csv", certified)["terms"]
        learnt = LinearRegression(fit_intercept=certified["intercept"]).fit(x, y)
        fits = (
            [term["coefficient"] for term in terms],
            sm.OLS(y, sm.add_constant(x) if certified["intercept"] else x).fit(method="qr").params,
            [learnt.intercept_] * certified["intercept"] + list(learnt.coef_),
        )
        scores.append([max(0, digits(fit, certified["coefficients"])) for fit in fits])
        errors = "certified as 0"
        if any(map(float, certified["std_errors"])):
            errors = f"{digits([term['std_error'] for term in terms], certified['std_errors']):.1f}"
        print(f"| {name} |", *(f"{score:.1f} |" for score in scores[-1]), errors, "|")
    print("| mean |", *(f"{mean:.1f} |" for mean in np.mean(scores, axis=0)), "|")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    main(Path(sys.argv[1]))
