"""What `train` prints."""

from fitline.effects.design import INTERCEPT, Prepared
from fitline.names import counted, listed
from fitline.train.entry import Fit

MOST_TERMS = 15


def describe(fit: Fit, prepared: Prepared) -> list[str]:
    model, metrics = fit.model, fit.metrics
    outcome = "Solved exactly"
    if model.training.solver == "gd":
        outcome = "Converged" if metrics.converged else "Stopped"
        outcome += f" after {counted(metrics.iterations, 'step')}"
    penalty = f" with l2 = {model.training.l2:g}" if model.training.l2 else ""
    validated = "" if metrics.cv_rmse is None else f" Cross-validated RMSE: {metrics.cv_rmse:.4g}."
    left_out = [
        f"{name} ({why})" for name, why in model.left_out.items() if name not in prepared.left_out
    ]
    return [
        f"{outcome}{penalty}.{validated}",
        *([f"Left out: {listed(left_out)}"] if left_out else []),
        *_table(fit),
        *(f"Note: {note}" for note in model.notes if note not in prepared.notes),
    ]


def _table(fit: Fit) -> list[str]:
    terms = fit.model.terms
    strongest = {INTERCEPT, *fit.strongest[: MOST_TERMS - 1]}
    shown = [term for term in terms if term.name in strongest]
    lines = [f"{'coefficient':>13}{'std error':>11}{'p':>10}{'VIF':>9}  term"]
    for term in shown:
        error, p, vif = (
            "-" if v is None else f"{v:.3g}" for v in (term.std_error, term.p_value, term.vif)
        )
        lines.append(f"{term.coefficient:>13.6g}{error:>11}{p:>10}{vif:>9}  {term.name}")
    if len(shown) < len(terms):
        lines.append(
            f"  and {counted(len(terms) - len(shown), 'term')} with smaller scaled weights, "
            "in the model file"
        )
    return lines
