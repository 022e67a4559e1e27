"""Dates as platforms, spreadsheets and people write them, in any language."""

import re
from contextlib import suppress
from datetime import date, datetime, time
from functools import cache
from typing import Any

END_OF_DAY = time(23, 59, 59)
_NUMERIC = re.compile(r"^(\d\d?)([./-])(\d\d?)\2(20\d\d|\d\d)\b")


def year_first(column: list[str]) -> list[str]:
    """Dates such as 04/03/2027, rewritten without doubt if their column shows which is the day."""
    found = [_NUMERIC.match(cell) for cell in column]
    day_first = any(m and (int(m[1]) > 12 or m[2] == ".") for m in found)
    if day_first == any(m and int(m[3]) > 12 for m in found):
        return column

    def rewritten(date: re.Match[str]) -> str:
        month, day = (date[3], date[1]) if day_first else (date[1], date[3])
        return f"20{date[4][-2:]}-{month:0>2}-{day:0>2}"

    return [_NUMERIC.sub(rewritten, cell) for cell in column]


def read_moment(text: str) -> datetime:
    """The date and time in a cell. A day without a time lasts until its end."""
    with suppress(ValueError):
        return datetime.combine(date.fromisoformat(text), END_OF_DAY)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    orders = ["YMD"] if re.match(r"\d{4}", text) else ["DMY", "MDY"]
    moments = set()
    for order in orders:
        if (found := _parser(order).get_date_data(text[:100])).date_obj:
            has_time = found.period == "time"
            moments.add(
                found.date_obj if has_time else datetime.combine(found.date_obj, END_OF_DAY)
            )
    if len(moments) != 1:
        fault = "could have its day or its month first" if moments else "is not a whole date"
        raise ValueError(f"{text!r} {fault}. Write it as 2027-03-25 or 2027-03-25 18:00.")
    return moments.pop()


@cache
def _parser(order: str) -> Any:
    from dateparser import DateDataParser  # slow to import, and most classes never need it

    strict = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"], "RETURN_TIME_AS_PERIOD": True}
    return DateDataParser(settings=strict | {"DATE_ORDER": order})
