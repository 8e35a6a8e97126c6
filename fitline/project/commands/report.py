"""fitline report"""

from fitline.project.revisions import at_revision, check_fresh, in_workspace
from fitline.review.markdown import render
from fitline.review.pairing import judge
from fitline.review.verdict import Verdict
from fitline.split.dataset import Dataset

WORSE, NO_VERDICT = 1, 3


def run(base: str, fail_if_worse: float | None) -> int:
    check_fresh()
    before, now = at_revision(base), in_workspace()
    outcome = judge(Dataset.open(), before, now) if before else None
    print(render(base, before, now, outcome))
    if fail_if_worse is None or outcome is None:
        return 0
    if not isinstance(outcome, Verdict):
        return NO_VERDICT
    return WORSE if outcome.word == "worse" and 100 * outcome.low > fail_if_worse else 0
