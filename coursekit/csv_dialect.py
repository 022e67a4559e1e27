"""Finds the separator of a CSV file that was saved by a spreadsheet or typed by hand."""

import csv
import io
from collections import Counter
from collections.abc import Callable

SEPARATORS = ",;\t|"
SAMPLE_LINES = 50


def first_rows(text: str, separator: str) -> dict[int, list[str]]:
    """The rows at the top of the file, each under the number of its last line."""
    start = "\n".join(text.split("\n", SAMPLE_LINES)[:SAMPLE_LINES])
    reader = csv.reader(io.StringIO(start, newline=""), delimiter=separator, skipinitialspace=True)
    rows = {}
    for row in reader:
        rows[reader.line_num] = row
    return rows


def sniff_separator(text: str, is_title: Callable[[str], bool]) -> str:
    """The separator that gives the widest header, or else the most rows of one width.

    A header is a row with a cell that `is_title`. `csv.Sniffer` is misled by a heading above the
    header, and by decimal commas.
    """

    def evidence(separator: str) -> tuple[int, int, int]:
        rows = first_rows(text, separator).values()
        header = max((len(row) for row in rows if any(map(is_title, row))), default=0)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return header, *max(((count, width) for width, count in widths.items()), default=(0, 0))

    return max(SEPARATORS, key=evidence)
