"""What `train` says: how it went, and what an experienced analyst would notice."""

import numpy as np

from fitline.algebra.descent import NO_CAP
from fitline.fitting.response import Response
from fitline.model.notes import OddRow, naming, the_few_behind
from fitline.model.wording import coefficients_table, effects_table
from fitline.names import counted, listed
from fitline.normalise.record import Terms
from fitline.notes import Note
from fitline.train.influence import Influence
from fitline.train.params import TrainParams
from fitline.train.regression import Regression
from fitline.train.residuals import Diagnostics
from fitline.train.solvers import Solution, Trajectory
from fitline.train.too_good import too_good_notes
from fitline.train.write_up import Trained

OVERFIT = 1.4  # the cross-validated RMSE, as a multiple of the training RMSE
MOST_LINES = 15
CHECK_ROWS = "Check for a total or a mistyped cell."


def describe(trained: Trained, terms: Terms) -> list[str]:
    model, prepared = trained.model, terms.prepared
    lines = [_outcome(trained)]
    reasons = {n: why for n, why in model.left_out.items() if n not in prepared.left_out}
    if reasons:
        lines.append(f"Left out: {listed(f'{name} ({why})' for name, why in reasons.items())}")
    is_plain = not prepared.searched and all(effect.is_plain for effect in model.encoding.effects)
    is_readable = is_plain and len(model.terms) <= MOST_LINES
    lines += coefficients_table(model) if is_readable else effects_table(model, MOST_LINES)
    lines.append(f"Standard errors: {model.training.errors or _why_no_errors(trained)}.")
    return lines + [f"Note: {note.text}" for note in trained.notes]


def _outcome(trained: Trained) -> str:
    metrics, training = trained.metrics, trained.model.training
    outcome = "Solved directly"
    if path := trained.solution.path:
        outcome = "Diverged" if trained.solution.has_diverged else "Stopped"
        outcome = "Converged" if metrics.converged else outcome
        outcome += f" after {counted(path.steps, 'step')}"
        outcome += " of Newton's method" if training.solver == "newton" else ""
    penalties = [f"{n} = {v:g}" for n, v in (("l1", training.l1), ("l2", training.l2)) if v]
    if penalties:
        outcome += f" with {' and '.join(penalties)}"
    label = "Cross-validated RMSE" + ("" if metrics.converged else " of the optimum")
    return f"{outcome}." + ("" if metrics.cv_rmse is None else f" {label}: {metrics.cv_rmse:.4g}.")


def _why_no_errors(trained: Trained) -> str:
    if trained.solution.problem.is_penalised:
        return "none, as the fit has a penalty"
    if trained.solution.converged:
        return "none, as the fit is exact"
    return "none, as descent has not converged"


def fit_notes(
    terms: Terms,
    regression: Regression,
    full_rank: Regression,
    solution: Solution,
    diagnostics: Diagnostics,
    cv_rmse: float | None,
    params: TrainParams,
) -> list[Note]:
    influence, counts = diagnostics.influence, diagnostics.extreme_counts
    target = terms.design.target.name
    # One wild row also ruins cross-validation, and a penalty is no cure for it.
    extreme = the_few_behind(influence.tss, influence.rows, influence.extreme) if influence else []
    trouble = _deciding_rows(influence) or _extreme_rows(extreme, f"variance of {target}")
    if counts and not trouble:
        far_out = the_few_behind(counts.deviance, solution.problem.rows, counts.extreme)
        trouble = _extreme_rows(far_out, f"deviance of {target}")
    trouble = trouble or _overfit(terms, regression, solution, cv_rmse, params)
    too_good = too_good_notes(terms, regression, full_rank, solution, extreme)
    return [*too_good, *trouble, *_not_converged(solution, terms.prepared.scaler)]


def _extreme_rows(rows: list[OddRow], spread: str) -> list[Note]:
    if not rows:
        return []
    where = naming("{}", rows)
    said = f"Most of the {spread} is in {counted(len(rows), 'training row')}"
    return [Note(f"{said}: {where.text}. {CHECK_ROWS}", f"{said}: {where.public}. {CHECK_ROWS}")]


def _deciding_rows(influence: Influence | None) -> list[Note]:
    if influence is None:
        return []
    rows = list(influence.influential.values())
    rows = rows or the_few_behind(influence.rss, influence.rows, influence.worst)
    if not rows:
        return []
    subject = "One training row decides" if len(rows) == 1 else "A few training rows decide"
    return [naming(subject + " much of the fit: {}. " + CHECK_ROWS, rows)]


def _overfit(
    terms: Terms,
    regression: Regression,
    solution: Solution,
    cv_rmse: float | None,
    params: TrainParams,
) -> list[Note]:
    problem, fits = regression.problem, regression.fold_fits
    if "auto" in (params.l2, params.l1) or problem.roughness is not None or not fits:
        return []
    if terms.design.target.is_relative:  # a forecast's first folds err for lack of a whole season
        return []
    if regression.is_linearised:  # its working residuals mean nothing to a reader
        held_out, rss, fit_unit = cv_rmse or 0, solution.reported_rss, None
    else:
        held_out = regression.cv_rmse(terms, regression.held_out_rss) or 0
        rss, fit_unit = problem.rss(problem.optimum), terms.response.fit_unit
    training = np.sqrt(rss / problem.rows)
    negligible = np.sqrt(Response.almost_exact * problem.target_variance) or np.inf
    if held_out <= max(OVERFIT * training, negligible):
        return []
    text = f"Cross-validated RMSE{f' of {fit_unit}' if fit_unit else ''} is {held_out:.4g}"
    return [Note(f"{text}, far above the training RMSE of {training:.4g}. Try `l2: auto`.")]


def _not_converged(solution: Solution, scaler: str) -> list[Note]:
    problem, path, descent = solution.problem, solution.path, solution.descent
    if solution.converged or not path or not descent:
        return []
    rss, least = solution.rss, problem.rss(problem.optimum)
    if solution.has_diverged:
        remedy = "Look for a mistake in the loop, or lower `lr`"
        if path.lr >= descent.lr_limit:
            remedy = f"Lower `lr`: plain descent needs it below {descent.lr_limit:.4g}"
        rise = f"the training RSS rose from {path.rss_at(0):.6g} to {rss:.6g}"
        return [Note(f"Descent diverged: {rise}. {remedy}.")]
    gap = f"{rss - least:.2g} from"
    if 0 < least < rss < 1e6 * least:
        ratio = rss / least
        gap = f"{ratio:.3g} times" if ratio > 2 else f"{100 * (ratio - 1):.2g}% above"
    is_optimal = problem.is_optimal(solution.coefficients)
    remedies = _remedies(path, descent.lr_limit, is_optimal)
    if solution.solver == "loop" and path.ending == "max_itr" and not is_optimal:
        remedies.append("change the loop, if its RSS has stopped falling")
    if scaler != "standard":
        remedies.append("set `scaler: standard`")
    # With a penalty, or more terms than rows, a low RSS can hide weights that are far off.
    warning = "" if is_optimal else " Its predictions may be far worse."
    text = (
        f"Descent has not converged: it stopped short, with a training RSS of {rss:.6g}, "
        f"which is {gap} the optimum's {least:.6g}.{warning} "
        f"To get there, {', or '.join([*remedies, 'set `solver: exact`'])}."
    )
    return [Note(text)]


def _remedies(path: Trajectory, lr_limit: float, is_optimal: bool) -> list[str]:
    if path.ending == "tolerance":
        return ["lower `tolerance`"]
    if path.ending == "loop":
        return ["let the loop take more steps"]
    if is_optimal:
        return ["raise `tolerance` or `max_itr`"]
    if path.lr >= lr_limit:
        return [f"lower `lr` (plain descent needs it below {lr_limit:.4g})"]
    remedies = ["raise `max_itr`"] if path.steps < NO_CAP else []
    if path.lr < lr_limit / 4:
        remedies.append(f"raise `lr` (its limit is {lr_limit:.4g})")
    return remedies
