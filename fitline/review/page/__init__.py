"""One self-contained HTML page about a model, to hand to a manager or a reviewer."""

from fitline.review.page.page import render_page

__all__ = ["render_page"]
