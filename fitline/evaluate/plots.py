"""The three PNGs."""

import io
import warnings
from contextlib import AbstractContextManager, suppress
from typing import cast

from matplotlib import font_manager, ft2font, rc_context
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from fitline.evaluate.entry import Side

BLUE, ORANGE = "#0072B2", "#E69F00"  # from Okabe and Ito's palette for colour-blind readers
_DEFAULT_FONT = "DejaVu Sans"


class Plots:
    def __init__(self, target: str) -> None:
        self._target = target if len(target) <= 60 else target[:59] + "…"
        self._fonts, lacking = _fonts_for(self._target)
        self.notes = [f"Note: no installed font has {lacking}, so the plots show boxes."] * bool(
            lacking
        )

    def fit(self, side: Side, which: str) -> bytes:
        with self._style():
            axes = _axes(side, f"Actual and predicted values, {which} rows", self._target)
            rows, size = side.sample["row"], _marker_size(side)
            axes.plot(rows, side.sample["actual"], "o", color=BLUE, markersize=size, label="actual")
            axes.plot(
                rows,
                side.sample["predicted"],
                "x",
                color=ORANGE,
                markersize=size,
                label="predicted",
            )
            return _png(axes)

    def residuals(self, side: Side) -> bytes:
        with self._style():
            axes = _axes(side, "Residuals, test rows", f"residual of {self._target}")
            residuals = side.sample["actual"] - side.sample["predicted"]
            axes.plot(
                side.sample["row"],
                residuals,
                "o",
                color=BLUE,
                markersize=_marker_size(side),
                label="actual − predicted",
            )
            axes.axhline(0, color="black", linewidth=1, label="zero")
            return _png(axes)

    def _style(self) -> AbstractContextManager[None]:
        return rc_context(
            {"font.family": self._fonts, "text.parse_math": False, "text.usetex": False}
        )


def _marker_size(side: Side) -> float:
    return 4.5 if len(side.sample) < 600 else 2.5


def _axes(side: Side, title: str, label: str) -> Axes:
    # Fixed margins and places: working them out would draw each figure several times.
    axes = Figure((9, 4.8), dpi=100).add_axes((0.1, 0.11, 0.88, 0.78))
    sampled = (
        f" ({len(side.sample):,} of {side.rows:,} shown)" if len(side.sample) < side.rows else ""
    )
    axes.set_title(title, loc="left", y=1.04)
    axes.set_xlabel(f"row{sampled}")
    axes.set_ylabel(label, fontsize=10 if len(label) < 48 else 8)
    axes.xaxis.set_label_coords(0.5, -0.08)
    axes.yaxis.set_label_coords(-0.085, 0.5)
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.spines[["top", "right"]].set_visible(False)
    if not side.rows:
        axes.text(0.5, 0.6, "There are no test rows.", ha="center", transform=axes.transAxes)
    return axes


def _png(axes: Axes) -> bytes:
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1.01), ncols=2, frameon=False)
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # `notes` says it once
        FigureCanvasAgg(cast(Figure, axes.figure)).print_png(
            buffer, metadata={"Software": None}, pil_kwargs={"compress_level": 3}
        )
    return buffer.getvalue()


def _fonts_for(text: str) -> tuple[list[str], str]:
    """Installed fonts that between them can draw the text, and the characters that none can."""
    fonts = [_DEFAULT_FONT]
    lacking = _lacking(font_manager.findfont(_DEFAULT_FONT), text)
    # Asked afresh, as Matplotlib's cached list misses a font that was installed since.
    for path in sorted(font_manager.findSystemFonts()) if lacking else ():
        with suppress(RuntimeError, OSError):  # a file that FreeType can't open
            if (rest := _lacking(path, lacking)) != lacking:
                font_manager.fontManager.addfont(path)
                fonts.append(ft2font.FT2Font(path).family_name)
                lacking = rest
    return fonts, lacking


def _lacking(path: str, text: str) -> str:
    font = font_manager.get_font(path)
    return "".join(c for c in text if c.isprintable() and not font.get_char_index(ord(c)))
