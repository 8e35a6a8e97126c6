"""fitline report"""

from fitline.base import paths
from fitline.base.files import read_json
from fitline.records.split import Split
from fitline.records.table import Table
from fitline.review.markdown import render
from fitline.review.pairing import judge
from fitline.review.revisions import Revision, at_revision, check_fresh, in_workspace
from fitline.review.verdict import Verdict
from fitline.rows.dataset import Dataset

WORSE, NO_VERDICT = 1, 3


def run(base: str, fail_if_worse: float | None) -> int:
    check_fresh()
    before, now = at_revision(base), in_workspace()
    outcome = _compare(before, now) if before else None
    print(render(base, before, now, outcome))
    if fail_if_worse is None or outcome is None:
        return 0
    if not isinstance(outcome, Verdict):
        return NO_VERDICT
    return WORSE if outcome.word == "worse" and 100 * outcome.low > fail_if_worse else 0


def _compare(before: Revision, now: Revision) -> Verdict | str:
    table, split = read_json(paths.SUMMARY, Table), read_json(paths.SPLIT, Split)
    return judge(Dataset(table, paths.TABLE, split.rule, split.counts), before, now)
