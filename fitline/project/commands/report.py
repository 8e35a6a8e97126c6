"""fitline report"""

import sys
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from fitline.errors import FitlineError
from fitline.evaluate import evaluate
from fitline.load import load
from fitline.model import open_model
from fitline.model.file import ModelFile
from fitline.normalise import normalise
from fitline.params import flattened
from fitline.pipeline import Settings, defaults
from fitline.project import paths, stage
from fitline.project.git import RemoteError
from fitline.project.process import discard_output
from fitline.project.revisions import check_fresh, metrics_of, reader
from fitline.project.yaml_files import parse_yaml
from fitline.review.markdown import render
from fitline.review.pairing import Comparison, judge
from fitline.review.revision import Revision
from fitline.review.verdict import MUCH_WORSE
from fitline.split import Dataset, Split
from fitline.split.entry import earlier_splits
from fitline.table.store import Folder
from fitline.train import train

WORSE, NO_VERDICT = 1, 3


def run(base: str, fail_if_worse: float | None) -> int:
    check_fresh()
    dataset = Dataset(stage.read_table(), stage.read(paths.SPLIT, Split))
    before, now = revision(base), revision(None)
    assert now and now.model
    outcome = judge(dataset, before, now) if before else None
    notes = [note.public for note in evaluate(dataset, now.model).notes]
    try:
        print(render(base, before, now, outcome, notes), flush=True)
    except BrokenPipeError:  # `| head` must not hide the status
        discard_output()
    return 0 if fail_if_worse is None or outcome is None else status(outcome, fail_if_worse / 100)


def status(outcome: Comparison | str, allowed: float) -> int:
    if isinstance(outcome, str):
        return NO_VERDICT
    verdict = outcome.verdict
    if outcome.risen_loss and outcome.risen_loss.verdict.low > allowed:
        return WORSE
    if verdict.word == MUCH_WORSE and verdict.change > allowed:
        return NO_VERDICT
    return WORSE if verdict.word == "worse" and verdict.low > allowed else 0


def revision(name: str | None, project: Path = Path()) -> Revision | None:
    """The workspace if there is no name. None if it has no results yet."""
    read, prefix = reader(project, name), f"{name}:" if name else ""
    metrics = metrics_of(read)
    if not metrics:
        return None
    params = parse_yaml(read(paths.PARAMS) or "{}", f"{prefix}{paths.PARAMS}")
    found = Revision(None, flattened(metrics), flattened(defaults()) | flattened(params))
    try:
        content = read(paths.MODEL)
    except RemoteError as error:  # a pull request from a fork has no credentials
        print(f"Note: {error}", file=sys.stderr)
        content = None
    model = open_model(content, f"{prefix}{paths.MODEL}") if content else _made_again(found, params)
    return replace(found, model=model)


def _made_again(before: Revision, params: dict[str, Any]) -> ModelFile | None:
    """Refits it from its params and today's data, if that gives the scores that it recorded."""
    with suppress(FitlineError), tempfile.TemporaryDirectory() as folder:
        if params.get("solver") == "loop":  # its code is not run: an unedited one is `gd`
            params = params | {"solver": "exact" if before.metrics.get("converged") else "gd"}
        settings = Settings.of(params)
        if settings.load == stage.params(type(settings.load)):
            table = stage.read_table()
        else:
            table = load(settings.load.data, settings.load.read, Folder(Path(folder), Path.cwd()))
        for dataset in earlier_splits(table, settings.split, before.rows):
            with suppress(FitlineError):
                model = train(dataset, normalise(dataset, settings.normalise), settings.train).model
                if before.got(evaluate(dataset, model).metrics):
                    return model
    return None
