"""fitline upgrade"""

import difflib
import os
from pathlib import Path

from fitline.errors import FitlineError
from fitline.files import write_all
from fitline.pipeline import defaults
from fitline.project import merging, paths, released, template
from fitline.project.declared import cached_outputs
from fitline.project.git import git, repository_of
from fitline.version import __version__


def run() -> None:
    folder = Path.cwd()
    if not paths.PIPELINE.is_file() or not paths.PARAMS.is_file():
        raise FitlineError("There is no dvc.yaml here. Run this in a fitline project's folder.")
    if (folder / "fitline/__init__.py").exists():
        raise FitlineError("This is a clone of fitline itself. Upgrade it with `git pull`.")
    wanted = template.project(folder, repository_of(folder) or folder, defaults() | {"data": "-"})
    changes, edited = {}, {}
    for path, new in wanted.items():
        old = path.read_text("utf-8") if path.exists() else None
        upgraded = new if old is None else _upgraded(path.name, old, new)
        if upgraded is None:
            edited[path] = old or "", new
        elif upgraded != old:
            changes[path] = upgraded.encode()
    write_all(changes)
    tracked = (git("ls-files", "-z", "--", *cached_outputs()) or "").split("\0")[:-1]
    if tracked and git("rm", "--cached", "--force", "--quiet", "--", *tracked) is None:
        raise FitlineError(
            f"git could not untrack {', '.join(tracked)}. Run `fitline upgrade` again."
        )

    for path in changes:
        print(f"Upgraded {os.path.relpath(path)}")
    for name in tracked:
        print(
            f"Untracked {name}: it goes to DVC's cache from now on. Git's history still holds it."
        )
    for path, (old, new) in edited.items():
        name = os.path.relpath(path)
        print(f"Kept {name}, which you have edited. Bring over what you need of this difference:")
        print(
            *difflib.unified_diff(
                old.splitlines(), new.splitlines(), name, f"fitline {__version__}", lineterm=""
            ),
            sep="\n",
        )
    if changes or tracked:
        print("Next: run `dvc repro`, and commit.")
    else:
        print(f"Nothing to do for fitline {__version__}.")


def _upgraded(name: str, old: str, new: str) -> str | None:
    """None for a file of the user's own making that can't be merged."""
    if name in merging.MERGED and (name != paths.PIPELINE.name or not released.is_as_released(old)):
        return merging.MERGED[name](old, new)
    if old == new or released.is_as_released(old):
        return new
    return old if released.is_as_released(new) else None  # as it is, there is nothing new
