"""What earlier releases wrote into projects, so that `upgrade` can tell it from users' edits."""

import hashlib
import re

_DIGESTS = {
    # 0.1.0
    "4c5f6e15e0be22da",  # .dvc/config
    "7d8319084da339e7",  # .dvcignore
    "79d1adc25a7d9418",  # .github/workflows/review.yml
    "2901e2c5f192946a",  # dvc.yaml
    "ed6aa78024d3d4c6",  # plots/templates/log.json
    "e0b3f9602506778e",  # plots/templates/points.json
    "d02c9e4a894d42e5",  # plots/templates/steps.json
    "528614529c3c1f36",  # stages/__init__.py
    "5aa8f53151de46c4",  # stages/evaluate.py
    "ee6f5864fab9ddc4",  # stages/load.py
    "5dc4b421c6129f2d",  # stages/normalise.py
    "c7fa717bb68c4666",  # stages/split.py
    "1235320263454236",  # stages/train.py
    # 0.2.0
    "89df07d59a49328c",  # dvc.yaml
    "a365d11660239d0f",  # stages/train.py
}

# Lines of .gitignore, and what replaces them.
IGNORE_RULES = {
    "!/model/model.json\n": "",
    "!/plots/**/*.json\n": "!/plots/rss_by_*.json\n!/plots/templates/*.json\n",
}


def is_as_released(text: str) -> bool:
    """But for the two lines of the workflow that name the project's folder."""
    general = re.sub(r"(?m)^(name| +working-directory): .*\n", "", text)
    return hashlib.sha256(general.encode()).hexdigest()[:16] in _DIGESTS
