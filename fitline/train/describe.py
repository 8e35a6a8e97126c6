"""What `train` prints."""

from fitline.model.file import ModelFile
from fitline.model.wording import coefficients_table, effects_table
from fitline.names import counted, listed
from fitline.normalise.record import Terms
from fitline.train.write_up import Trained

MOST_LINES = 15


def describe(trained: Trained, terms: Terms) -> list[str]:
    model, prepared = trained.model, terms.prepared
    lines = [_outcome(trained)]
    if left_out := [
        f"{n} ({why})" for n, why in model.left_out.items() if n not in prepared.left_out
    ]:
        lines.append(f"Left out: {listed(left_out)}")
    lines += (
        coefficients_table(model)
        if _has_readable_terms(model)
        else effects_table(model, MOST_LINES)
    )
    lines.append(f"Standard errors: {model.training.errors or _why_no_errors(trained)}.")
    return lines + [f"Note: {note}" for note in model.notes[len(prepared.notes) :]]


def _outcome(trained: Trained) -> str:
    metrics, training = trained.metrics, trained.model.training
    outcome = "Solved directly"
    if path := trained.solution.path:
        outcome = "Diverged" if path.ending == "divergence" else "Stopped"
        outcome = "Converged" if metrics.converged else outcome
        outcome += f" after {counted(path.steps, 'step')}"
    penalties = [
        f"{name} = {value:g}" for name, value in (("l1", training.l1), ("l2", training.l2)) if value
    ]
    if penalties:
        outcome += f" with {' and '.join(penalties)}"
    validated = "" if metrics.cv_rmse is None else f" Cross-validated RMSE: {metrics.cv_rmse:.4g}."
    return f"{outcome}.{validated}"


def _has_readable_terms(model: ModelFile) -> bool:
    is_plain = model.training.terms == "plain" and all(e.is_plain for e in model.encoding.effects)
    return is_plain and len(model.terms) <= MOST_LINES


def _why_no_errors(trained: Trained) -> str:
    if trained.solution.problem.is_penalised:
        return "none, as the fit has a penalty"
    if trained.solution.converged:
        return "none, as the fit is exact"
    return "none, as descent has not converged"
