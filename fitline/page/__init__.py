"""One self-contained HTML page about a model, to hand to a manager or a reviewer."""

from fitline.page.render import render_page

__all__ = ["render_page"]
