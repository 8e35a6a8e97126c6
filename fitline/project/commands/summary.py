"""fitline summary"""

from pathlib import Path

from fitline.errors import FitlineError
from fitline.files import write_all
from fitline.model.file import ModelFile
from fitline.model.summary import as_csv, as_latex, as_markdown, as_text
from fitline.project import paths, stage
from fitline.project.commands.tables import check_apart
from fitline.project.revisions import check_fresh, model_at
from fitline.project.yaml_files import read_yaml
lazy from fitline.evaluate import evaluate
lazy from fitline.page import render_page
lazy from fitline.split import Dataset, Split


def run(model: Path, out: Path | None) -> None:
    loaded, _ = model_at(model, None)
    if out is None:
        print(as_text(loaded), end="")
        return
    forms = {".txt": as_text, ".md": as_markdown, ".csv": as_csv, ".tex": as_latex, ".html": _page}
    if out.suffix.lower() not in forms:
        raise FitlineError(f"--out must end in one of {', '.join(forms)}, but it is {out}.")
    if out.suffix.lower() == ".html" and model.resolve() != paths.MODEL.resolve():
        raise FitlineError(
            "The page shows a model's test rows. Make it in that model's project, without --model."
        )
    data = read_yaml(paths.PARAMS).get("data") if paths.PARAMS.exists() else None
    check_apart(out, Path(data or model), model)
    write_all({out: forms[out.suffix.lower()](loaded).encode()})


def _page(model: ModelFile) -> str:
    check_fresh()
    dataset = Dataset(stage.read_table(), stage.read(paths.SPLIT, Split))
    return render_page(dataset, evaluate(dataset, model))
