"""The first import of a stage script from fitline 0.1, which gets a message and no traceback."""

import sys

print(
    "error: this project's dvc.yaml and stages are older than the installed fitline. "
    "Run `fitline upgrade`.",
    file=sys.stderr,
)
raise SystemExit(2)
