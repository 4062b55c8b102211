import html
import json
from collections.abc import Callable
from functools import cached_property
from typing import Any


class Report:
    """A program's plan. It prints as text, and a notebook shows the whole page."""

    def __init__(self, render: Callable[[str], str]) -> None:
        self._render = render

    @cached_property
    def data(self) -> dict[str, Any]:
        return dict(json.loads(self._render("json")))

    @cached_property
    def text(self) -> str:
        return self._render("text")

    @cached_property
    def html(self) -> str:
        return self._render("html")

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles out of the notebook's.
        return (
            f'<iframe sandbox title="lutc report" srcdoc="{html.escape(self.html)}" '
            'style="width: 100%; height: 80vh; border: 0"></iframe>'
        )
