"""fitline forecast"""

import sys
from pathlib import Path

from fitline.errors import FitlineError
from fitline.model.csv import csv_header, csv_rows
from fitline.model.future import forecast
from fitline.model.recall import recall
from fitline.project import paths
from fitline.project.commands.tables import check_apart, check_csv, opened, read_params
from fitline.project.revisions import model_at
from fitline.project.yaml_files import read_yaml


def run(
    data: Path | None, model: Path, out: Path | None, explain: bool, settings: list[str]
) -> None:
    loaded, _ = model_at(model, None)
    read = read_params(settings)
    if data is None:
        if not paths.PARAMS.is_file():
            raise FitlineError("Name the FILE with the history, or run this in a project's folder.")
        params = read_yaml(paths.PARAMS)
        data, read = Path(str(params.get("data"))), read_params(settings, params.get("read") or {})
    if out:
        check_apart(out, data, model)
        check_csv(out)
    found = forecast(recall(loaded, data, read), explain)
    with opened(out) as output:
        output.write(csv_header(found.names) + csv_rows(found.as_text()))
    for line in found.warnings:
        print(line, file=sys.stderr)
