"""Markdown on standard output."""

from typing import Iterable, Sequence


def heading(title: str, text: str = "") -> None:
    print(f"## {title}\n", flush=True)
    if text:
        paragraph(text)


def paragraph(text: str) -> None:
    print(f"{text}\n", flush=True)


def table(header: Sequence[str], rows: Iterable[Sequence[str]], labels: int = 1) -> None:
    """Prints each row as it comes. The first `labels` columns are text, the rest numbers."""
    def show(cells: Sequence[str]) -> None:
        print("|", " | ".join(cells), "|", flush=True)

    show(header)
    print("|---" * labels + "|--:" * (len(header) - labels) + "|")
    for row in rows:
        show(row)
    print()


class Targets:
    """Figures beside what they should be, for the table that ends a benchmark."""

    def __init__(self) -> None:
        self.rows: list[list[str]] = []
        self.missed = 0

    def at_most(self, what: str, value: float, limit: float, form: str) -> None:
        self._add(what, form.format(value), "at most " + form.format(limit), value <= limit)

    def at_least(self, what: str, value: float, limit: float, form: str) -> None:
        self._add(what, form.format(value), "at least " + form.format(limit), value >= limit)

    def _add(self, what: str, value: str, target: str, is_met: bool) -> None:
        self.rows.append([what, value, target, "yes" if is_met else "**no**"])
        self.missed += not is_met

    def show(self) -> None:
        if self.rows:
            heading("Targets")
            table(["Figure", "Measured", "Target", "Met"], self.rows)
