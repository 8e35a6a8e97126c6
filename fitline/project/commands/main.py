"""The command line. Each command's module is imported on use, so that --help answers at once."""

import argparse
import importlib
import math
from pathlib import Path
from typing import Any

from fitline.project import paths
from fitline.project.process import exit_on_mistake, prepare_process
from fitline.table.passes import one_blas_thread
from fitline.version import __version__


def main(arguments: list[str] | None = None) -> int:
    options = vars(_parser().parse_args(arguments))
    if arguments is None:  # the process is ours
        prepare_process()
    with exit_on_mistake():
        command = importlib.import_module(f"fitline.project.commands.{options.pop('command')}")
        with one_blas_thread():
            return command.run(**options) or 0


def _parser() -> argparse.ArgumentParser:
    purpose = "Linear regression as a reproducible DVC pipeline."
    parser = argparse.ArgumentParser("fitline", description=purpose)
    parser.add_argument("--version", action="version", version=f"fitline {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=purpose, description=purpose)

    init = command("init", "make a pipeline project for your own table")
    init.add_argument("folder", type=Path, metavar="DIR")
    init.add_argument("--data", type=Path, required=True, metavar="FILE", help="a file or a folder")
    init.add_argument("--target", metavar="NAME", help="the column to predict (default: the last)")

    predict = command("predict", "write prediction,lower,upper as CSV, a row for each row of FILE")
    predict.add_argument("data", type=Path, metavar="FILE")
    keep = "copy a column to the output"
    predict.add_argument("--keep", action="append", default=[], metavar="COLUMN", help=keep)

    forecast = command("forecast", "write the next `horizon` steps of each series as CSV")
    history = "the history (default: the project's table)"
    forecast.add_argument("data", type=Path, nargs="?", metavar="FILE", help=history)

    for writer in (predict, forecast):
        writer.add_argument("--out", type=Path, metavar="PATH", help="default: standard output")
        writer.add_argument(
            "--explain", action="store_true", help="add what each effect contributes"
        )

    summary = command("summary", "show every term of the model, with the fit's statistics")
    endings = "ending in .md, .csv, .tex or .html (default: text)"
    summary.add_argument("--out", type=Path, metavar="FILE", help=endings)

    for user in (predict, forecast, summary):
        default = f"default: {paths.MODEL}"
        user.add_argument("--model", type=Path, default=paths.MODEL, metavar="PATH", help=default)

    for reader, which in (
        (init, "a param"),
        (predict, "a `read` param"),
        (forecast, "a `read` param"),
    ):
        purpose = f"set {which}, such as read.dates=day-first"
        repeated: dict[str, Any] = {"action": "append", "default": [], "metavar": "KEY=VALUE"}
        reader.add_argument("-S", "--set", dest="settings", help=purpose, **repeated)

    report = command("report", "compare the workspace with a revision, in Markdown")
    base = "a git revision or DVC experiment (default: HEAD)"
    report.add_argument("base", nargs="?", default="HEAD", metavar="BASE", help=base)
    gate = (
        "exit 1 if test RMSE, log loss or deviance surely rose by more than this, and 3 if "
        "there is no verdict or a few rows raised RMSE by more"
    )
    report.add_argument("--fail-if-worse", type=_percent, metavar="PERCENT", help=gate)

    command("check", "after `dvc repro`, exit 1 unless the committed metrics are the ones it gave")
    command("upgrade", "bring a project's files up to the installed fitline")
    return parser


def _percent(text: str) -> float:
    try:
        value = float(text.removesuffix("%"))
    except ValueError:
        value = math.nan
    if not 0 <= value < math.inf:
        raise argparse.ArgumentTypeError(f"must be a number, 0 or more, but it is {text}")
    return value
