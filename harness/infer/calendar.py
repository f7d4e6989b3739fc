"""Finds the `strptime` format of a date or a time from its text."""

import re
from functools import lru_cache

LIKELY = r"(\d{1,4}[-/.:年]\d{1,2}[-/.:月 ]?|\d{1,2}[- ][A-Za-z]{3}|[A-Za-z]{3,9} \d).{0,40}"
ZEROS = str.maketrans("123456789", "0" * 9)
# `%1` and `%2` are the day and the month, in either order.
DATES = {
    r"0000([-/.])00?\1(?:00?)": r"%Y\1%m\1%d",
    r"0000年00?月00?日": "%Y年%m月%d日",
    r"00?([-/.])00?\1(?:0000)": r"%1\1%2\1%Y",
    r"00?/00?/00": "%1/%2/%y",
    r"00([-.])00\1(?:00)": r"%1\1%2\1%y",
    r"00?([- ])[a-z]{3}\1(?:0000)": r"%d\1%b\1%Y",
    r"00?-[a-z]{3}-00": "%d-%b-%y",
    r"00? [a-z]{4,9} 0000": "%d %B %Y",
    r"[a-z]{3} 00?(,?) 0000": r"%b %d\1 %Y",
    r"[a-z]{4,9} 00?(,?) 0000": r"%B %d\1 %Y",
}
CLOCK = re.compile(
    r"(?P<gap>^|T|,? +)00?:00(?P<seconds>:00(?P<fraction>[.,]0{1,6})?)?"
    r"(?P<half> ?[AaPp][Mm])?(?P<zone> ?(Z|[+-]00:?00))?$"
)


def spelling(text: str, day_first: bool) -> str | None:
    return _of_shape(text.translate(ZEROS), day_first)


@lru_cache(maxsize=4096)
def _of_shape(shape: str, day_first: bool) -> str | None:
    clock = CLOCK.search(shape)
    date, time = (shape[: clock.start()], _clock(clock)) if clock else (shape, "")
    if not date:
        return None if "%f" in time or "%z" in time else time
    one, two = ("%d", "%m") if day_first else ("%m", "%d")
    for pattern, template in DATES.items():
        if match := re.fullmatch(pattern, date, re.IGNORECASE):
            return match.expand(template).replace("%1", one).replace("%2", two) + time
    return None


def _clock(clock: re.Match[str]) -> str:
    gap, seconds, fraction, half, zone = clock.group("gap", "seconds", "fraction", "half", "zone")
    parts = [
        gap,
        "%I:%M" if half else "%H:%M",
        seconds and ":%S",
        fraction and f"{fraction[0]}%f",
        half and (" %p" if half[0] == " " else "%p"),
        zone and (" %z" if zone[0] == " " else "%z"),
    ]
    return "".join(filter(None, parts))
