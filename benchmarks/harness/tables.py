"""Figures as Markdown tables."""

from collections.abc import Iterable, Iterator, Sequence

Rows = Iterable[Iterable[object]]


def show(value: float | None, unit: str = "") -> str:
    """To three digits. The unit is "x" for a ratio, "%" for a fraction, or any other text."""
    if value is None:
        return ""
    number = 100 * value if unit == "%" else value
    digits = f"{number:,.0f}" if abs(number) >= 1000 else f"{number:.3g}"
    return digits + ("\N{MULTIPLICATION SIGN}" if unit == "x" else unit)


def _lines(titles: Sequence[str], rows: Rows) -> Iterator[str]:
    for part in ([titles, ["---"] * len(titles)], rows):
        yield from (f"| {' | '.join(map(str, cells))} |\n" for cells in part)


def table(titles: Sequence[str], rows: Rows) -> str:
    return "".join(_lines(titles, rows))


def print_table(heading: str, titles: Sequence[str], rows: Rows) -> None:
    """Each row is printed as it comes, since one may take minutes to measure."""
    print(f"\n{heading}\n")
    for line in _lines(titles, rows):
        print(line, end="", flush=True)
