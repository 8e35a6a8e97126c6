"""The files of a new project: fitline's own, adapted."""

import json
import re
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from typing import Any

import yaml

from fitline.errors import FitlineError
from fitline.params import flattened
from fitline.project.paths import TEMPLATE

_COPIED = ["stages/*.py", "plots/templates/*.json", ".dvcignore", ".dvc/config", ".dvc/.gitignore"]
_NEEDS_NO_QUOTES = r"(?!(?i:null|true|false|yes|no|on|off)$)[A-Za-z][\w./-]*"
_OWN = "\n# Only in fitline's own"

CI_NEEDS = (
    "CI needs a DVC remote that holds the data, "
    "and a source of fitline in requirements.txt that it can reach."
)
_SET_UP = f"""\
      - name: Install, and pull the data
        env:
          NEEDS: {CI_NEEDS}
        run: |
          fail() {{ echo "::error::$NEEDS"; exit 1; }}
          python -m pip install -r requirements.txt || fail
          git ls-files -z '*.dvc' | xargs -0 dvc pull || fail
"""

_README = f"""\
# Linear regression with fitline

A DVC pipeline of five stages. `params.yaml` names the table and the target, and holds every choice.
With `solver: loop` it runs the gradient descent of `stages/descent.py`, which is yours to edit.

```sh
python -m venv .venv && . .venv/bin/activate   # unless fitline is installed and active
pip install -r requirements.txt

dvc repro                  # train and evaluate; commit the results
dvc exp run -S terms=auto  # try a change: search for curves and interactions
fitline report             # better, worse, or luck?
fitline summary --out model.html
fitline predict new.csv --out predictions.csv
```

The data and the model are tracked by DVC, never by git. To share them, run
`dvc remote add -d storage URL` and `dvc push`; others then run `dvc pull`. A cloud remote needs its
plugin, such as `dvc-s3`, in `requirements.txt`.

The review workflow reproduces each pull request and reports on it.
{CI_NEEDS}
"""


def project(folder: Path, repository: Path, values: dict[str, Any]) -> dict[Path, str]:
    copied = [path for pattern in _COPIED for path in sorted(TEMPLATE.glob(pattern))]
    files = {path.relative_to(TEMPLATE).as_posix(): path.read_text("utf-8") for path in copied} | {
        "params.yaml": params(values),
        "dvc.yaml": _read("dvc.yaml").replace("- fitline\n", "- requirements.txt\n"),
        ".gitignore": _read(".gitignore").split(_OWN)[0],
        ".gitattributes": _read(".gitattributes").split(_OWN)[0],
        "requirements.txt": f"fitline @ {_installed_from()}\n",
        "README.md": _README,
    }
    return {folder / name: text for name, text in files.items()} | _workflow(folder, repository)


def params(values: dict[str, Any]) -> str:
    """The checkout's keys and comments. Its values may be those of an experiment, so none stays."""
    values = flattened(values)
    lines = []
    for line in _read("params.yaml").splitlines():
        found = re.fullmatch(r"( *)(\w+):.*?(?:\s+(# [^#]*))?", line)
        if found and found[2] != "read":
            indent, key, comment = found.groups("")
            value = _yaml(values[f"read.{key}" if indent else key])
            lines.append(f"{indent}{key}: {value}  {comment}".rstrip())
        elif not line.lstrip().startswith("- "):
            lines.append(line)
    return "\n".join(lines) + "\n"


def _yaml(value: Any) -> str:
    if isinstance(value, float):  # PyYAML needs the point in 1.0e-10
        return yaml.safe_dump(value).splitlines()[0].removesuffix(".0")
    is_plain = isinstance(value, str) and re.fullmatch(_NEEDS_NO_QUOTES, value)
    return value if is_plain else json.dumps(value, ensure_ascii=False)


def _workflow(folder: Path, repository: Path) -> dict[Path, str]:
    """GitHub looks for workflows only at the top of a repository."""
    text = _read(".github/workflows/review.yml")
    text = re.sub(r" +- name: Install\n.*\n", lambda _: _SET_UP, text)
    name = "review"
    if folder != repository:
        inside = folder.relative_to(repository).as_posix()
        name += "-" + re.sub(r"\W+", "-", inside)
        text = text.replace("name: review\n", f"name: {name}\n", 1)
        text = text.replace("working-directory: .\n", f"working-directory: {json.dumps(inside)}\n")
    return {repository / f".github/workflows/{name}.yml": text}


def _installed_from() -> str:
    """fitline is not on PyPI, where its bare name could fetch a stranger's package."""
    try:
        origin = json.loads(distribution("fitline").read_text("direct_url.json") or "{}")
    except PackageNotFoundError:
        origin = {"url": TEMPLATE.as_uri()}
    if "url" not in origin:
        raise FitlineError(
            "pip did not record where this fitline came from, and the project must name that. "
            "Install it again by the path of its wheel or folder, or by its git URL."
        )
    url = origin["url"]
    if vcs := origin.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    return url + (f"#subdirectory={origin['subdirectory']}" if "subdirectory" in origin else "")


def _read(name: str) -> str:
    return (TEMPLATE / name).read_text(encoding="utf-8")
