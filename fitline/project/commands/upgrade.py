"""fitline upgrade"""

import os
from difflib import unified_diff
from pathlib import Path

from fitline.errors import FitlineError
from fitline.files import write_all
from fitline.pipeline import defaults
from fitline.project import template
from fitline.project.declared import cached_outputs, check_is_project
from fitline.project.git import git, repository_of
from fitline.project.upgrading import upgraded
from fitline.version import __version__


def run() -> None:
    folder = Path.cwd()
    check_is_project()
    if (folder / "fitline/__init__.py").exists():
        raise FitlineError("This is a clone of fitline itself. Upgrade it with `git pull`.")
    wanted = template.project(folder, repository_of(folder) or folder, defaults() | {"data": "-"})
    changes, edited = {}, {}
    for path, new in wanted.items():
        old = path.read_text("utf-8") if path.exists() else None
        text = new if old is None else upgraded(path.name, old, new)
        if text is None:
            edited[path] = old or "", new
        elif text != old:
            changes[path] = text.encode()
    write_all(changes)
    tracked = (git("ls-files", "-z", "--", *cached_outputs()) or "").split("\0")[:-1]
    if tracked and git("rm", "--cached", "--force", "--quiet", "--", *tracked) is None:
        raise FitlineError(
            f"git could not untrack {', '.join(tracked)}. Run `fitline upgrade` again."
        )

    for path in changes:
        print(f"Upgraded {os.path.relpath(path)}")
    for name in tracked:
        print(f"Untracked {name}: it goes to DVC's cache now. Git's history still holds it.")
    for path, (old, new) in edited.items():
        name, source = os.path.relpath(path), f"fitline {__version__}"
        print(f"Kept {name}, which you have edited. Bring over what you need of this difference:")
        difference = unified_diff(old.splitlines(), new.splitlines(), name, source, lineterm="")
        print(*difference, sep="\n")
    if changes or tracked:
        print("Next: run `dvc repro`, and commit.")
    else:
        print(f"Nothing to do for fitline {__version__}.")
