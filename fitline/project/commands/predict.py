"""fitline predict"""

import sys
from functools import partial
from pathlib import Path

from fitline import names
from fitline.load.folder import open_each, table_files
from fitline.model.csv import csv_header, csv_rows
from fitline.model.forecaster import predictor_for
from fitline.model.output import AHEAD, OUTPUT, Applied, Remarks, applied, header, wanted_by
from fitline.notes import Note
from fitline.project.commands.tables import check_apart, check_csv, opened, read_params
from fitline.project.revisions import model_at
from fitline.table.cells.values import as_text
from fitline.table.part import Part
lazy from fitline.model.recall import recall


def run(
    data: Path, model: Path, out: Path | None, keep: list[str], explain: bool, settings: list[str]
) -> None:
    read = read_params(settings)
    loaded, _ = model_at(model, None)
    if out:
        check_apart(out, data, model)
        check_csv(out)
    past = recall(loaded, data, read).past if loaded.forecast else None
    own = [*OUTPUT, AHEAD] if past else [*OUTPUT]
    own += predictor_for(loaded, past).explained if explain else []
    files, notes = table_files(data)
    remarks, has_header = Remarks(), False
    with opened(out) as output:
        for source in open_each(data, files, read, wanted_by(loaded), like=None):
            kept = [names.find(name, source.names, "--keep") for name in keep]
            results = applied(loaded, source, read, past, partial(_lines, kept, explain))
            if not has_header:
                output.write(csv_header(header(kept, own)))
                has_header = True
            for text, found, skipped in results:
                output.write(text)
                remarks += found
                notes += skipped
            notes += source.notes
    said = [f"Note: {note.text}" for note in dict.fromkeys(notes)]
    if unit := loaded.response.prediction_unit:
        said.append(f"A prediction is the {unit}.")
    for line in said + remarks.warnings() + remarks.scores(loaded):
        print(line, file=sys.stderr)


def _lines(
    kept: list[str], explain: bool, model: Applied, part: Part
) -> tuple[bytes, Remarks, list[Note]]:
    columns, remarks = model(part, bounds=True, effects=explain)
    text = csv_rows([*(as_text(part.cells(name)) for name in kept), *columns])
    return text, remarks, part.notes
