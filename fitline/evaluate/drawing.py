"""Matplotlib, set up so that neither the user's settings nor the user's text change a picture."""

import os
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

BLUE, ORANGE, GREY = "#0072B2", "#E69F00", "#666666"  # from Okabe and Ito's colour-blind palette
# For scripts that Matplotlib's own font lacks. It tries each installed one in turn.
_FALLBACK_FONTS = re.compile(
    r"Noto Sans( CJK \w+| Devanagari| Thai| Bengali| Tamil)?|WenQuanYi.*|Droid Sans Fallback"
    r"|Unifont|Arial Unicode MS|PingFang SC|Hiragino Sans|Microsoft YaHei|Yu Gothic"
    r"|Malgun Gothic|Nirmala UI"
)


@contextmanager
def drawing(text: str = "") -> Iterator[list[warnings.WarningMessage]]:
    """`text` is the user's, for which fonts may be needed. Gives what Matplotlib warns of."""
    # A notebook names its own backend, which Matplotlib refuses to start without.
    backend = os.environ.pop("MPLBACKEND", None)
    try:
        from matplotlib import font_manager, rc_context, rcdefaults, rcParams
    finally:
        if backend is not None:
            os.environ["MPLBACKEND"] = backend
    installed = () if text.isascii() else font_manager.get_font_names()
    fonts = ["DejaVu Sans", *sorted(filter(_FALLBACK_FONTS.fullmatch, installed))]
    with rc_context(), warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        rcdefaults()
        rcParams.update({"font.family": fonts, "text.parse_math": False})
        yield warned


def short(text: str, most: int = 28) -> str:
    """It keeps the end too, which may be the label in `churn = yes`."""
    end = most // 3
    return text if len(text) <= most else f"{text[: most - end - 1]}…{text[-end:]}"
