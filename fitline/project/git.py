"""Files as git and DVC have them in a commit."""

import subprocess
from contextlib import suppress
from pathlib import Path

lazy from dvc.config import NoRemoteError
lazy from dvc.repo import Repo

from fitline.errors import FitlineError
from fitline.project.yaml_files import parse_yaml


class RemoteError(FitlineError):
    """DVC's remote may have the file, but didn't answer."""


def git(*arguments: str, cwd: Path | None = None) -> str | None:
    """What git prints, or None if it fails."""
    done = subprocess.run(["git", *arguments], cwd=cwd, capture_output=True)
    return None if done.returncode else done.stdout.decode(errors="replace").removesuffix("\n")


def repository_of(folder: Path) -> Path | None:
    existing = next(path for path in [folder, *folder.parents] if path.is_dir())
    root = git("rev-parse", "--show-toplevel", cwd=existing)
    return Path(root) if root else None


def commit_of(name: str, project: Path) -> str | None:
    """The commit of a git revision or DVC experiment, or None for HEAD before the first commit."""
    verify = "rev-parse", "--verify", "--quiet", "--end-of-options"
    if commit := git(*verify, f"{name}^{{commit}}", cwd=project):
        return commit
    if name == "HEAD":
        return None
    listing = git("for-each-ref", "--format=%(refname) %(objectname)", "refs/exps", cwd=project)
    pairs = map(str.split, (listing or "").splitlines())
    refs = {ref: commit for ref, commit in pairs if ref.endswith(f"/{name}")}
    head = git("rev-parse", "HEAD", cwd=project) or ""
    commits = [refs[ref] for ref in refs if head[2:] in ref] or list(refs.values())
    if len(commits) > 1:
        raise FitlineError(f'"{name}" names experiments on several commits; give its hash.')
    if not commits:
        raise FitlineError(f'"{name}" is no git revision or DVC experiment here.')
    return commits[0]


def in_git(commit: str, project: Path, path: Path) -> bytes | None:
    text = git("show", f"{commit}:./{path.as_posix()}", cwd=project)
    return None if text is None else text.encode()


def in_dvc(commit: str, project: Path, path: Path) -> bytes | None:
    """An output of that commit's pipeline, from the cache or else from today's default remote."""
    lock = in_git(commit, project, Path("dvc.lock"))
    stages = parse_yaml(lock, "dvc.lock").get("stages", {}) if lock else {}
    outputs = [output for stage in stages.values() for output in stage.get("outs", [])]
    digests = {output["path"]: output.get("md5") for output in outputs}
    if not (digest := digests.get(path.as_posix())):
        return None
    with Repo(str(project)) as repo:
        cached = Path(repo.cache.local.oid_to_path(digest))
        if cached.is_file():
            return cached.read_bytes()
        try:
            remote = repo.cloud.get_remote()
            with suppress(FileNotFoundError):
                return bytes(remote.fs.cat_file(remote.odb.oid_to_path(digest)))
            if remote.fs.exists(remote.odb.path):
                return None
            cause = f'"{remote.name}" is not mounted, or is still empty.'
        except NoRemoteError:
            return None
        except Exception as error:  # each kind of remote fails in its own way
            cause = f"{type(error).__name__}: {error}"
    raise RemoteError(f"{path} is not in DVC's cache, and its remote could not be read: {cause}")
