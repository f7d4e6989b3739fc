"""Reading an expression as an excerpt of a column's text, such as the year of a date."""

import re
from itertools import pairwise

from sqlglot import exp

from harness.sql import dialect
from harness.sql.comparisons import TIMES, bare, constant_kind

# For each character of the value, its position in the column's text, or the character itself.
Excerpt = tuple[int | str, ...]
WHOLE: Excerpt = tuple(range(256))
PARTS = {"year": slice(4), "month": slice(5, 7), "day": slice(8, 10)}
PARTS |= {"to_date": slice(10), "date": slice(10)}
FIELDS = {"yyyy": slice(4), "MM": slice(5, 7), "dd": slice(8, 10), "HH": slice(11, 13)}


def of(node: exp.Expr) -> Excerpt:
    """Return the excerpt that the expression is, or an empty one. It must name only one column."""
    node = bare(node)
    name, arguments = dialect.called(node), node.expressions
    if isinstance(node, exp.Column):
        return WHOLE
    if node.is_string:
        return tuple(node.name)
    if isinstance(node, exp.Cast):
        return _cast(bare(node.this), constant_kind(node))
    if isinstance(node, exp.DPipe) or name == "concat":
        parts = list(map(of, arguments or [node.this, node.expression]))
        return sum(parts, ()) if all(x and WHOLE[-1] not in x for x in parts) else ()
    if isinstance(node, exp.Extract):
        name, arguments = node.name.lower(), [node.expression]
    if not arguments or of(arguments[0]) != WHOLE:
        return ()
    if name in ("substr", "substring") and [x.is_int for x in arguments[1:]] == [True, True]:
        start, length = (int(each.to_py()) for each in arguments[1:])
        return WHOLE[max(start - 1, 0) :][:length] if min(start, length) >= 0 else ()
    if name == "date_format" and arguments[-1].is_string:
        return _formatted(arguments[-1].name)
    return WHOLE[PARTS[name]] if name in PARTS else ()


def is_ordered(excerpt: Excerpt) -> bool:
    """Tell whether the excerpt sorts as the column does: it leaves out separators at most."""
    positions = [each for each in excerpt if isinstance(each, int)]
    return positions[:1] == [0] and all(0 < b - a <= 2 for a, b in pairwise(positions))


def value(constant: exp.Expr, excerpt: Excerpt) -> str | None:
    """Return a constant as a value of the excerpt, if it has the same shape."""
    if is_moment := isinstance(constant, exp.Cast) and constant_kind(constant) in TIMES:
        constant = constant.this
    if not isinstance(constant, exp.Literal) or not (constant.is_string or constant.is_int):
        return None
    if excerpt == WHOLE:
        return constant.name if constant.is_string else None
    text = constant.name if constant.is_string else constant.name.zfill(len(excerpt))
    text = text.removesuffix(" 00:00:00") if is_moment else text
    fits = all(isinstance(x, int) or x == own for x, own in zip(excerpt, text, strict=False))
    return text if fits and len(text) == len(excerpt) else None


def restated(text: str, given: Excerpt, wanted: Excerpt) -> str:
    """Return as much of the start of one excerpt as follows from the start of another."""
    known, found = dict(zip(given, text, strict=False)), ""
    for each in wanted:
        if isinstance(each, int) and each not in known:
            break
        found += known[each] if isinstance(each, int) else each
    return found


def _cast(inner: exp.Expr, to: str) -> Excerpt:
    excerpt = of(inner)
    if to == "date":
        return excerpt[:10] if len(excerpt) >= 10 else ()
    if to == "string":  # month() and day() have no leading zero
        return () if dialect.called(inner) in ("month", "day") else excerpt
    return excerpt if to in ("smallint", "int", "bigint") and excerpt != WHOLE else ()


def _formatted(pattern: str) -> Excerpt:
    words = re.findall(r"[A-Za-z']+|.", pattern.replace("yyyyMM", "yyyy\0MM\0"))
    parts = [WHOLE[FIELDS[x]] if x in FIELDS else tuple(x) for x in words if x != "\0"]
    return sum(parts, ()) if all(x in FIELDS or x in "-/ \0" for x in words) else ()
