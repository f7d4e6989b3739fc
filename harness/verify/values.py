"""Converting the values of different engines to one form, and comparing them."""

import json
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any

Row = tuple[Any, ...]

# Engines add floating-point numbers in different orders.
RELATIVE_TOLERANCE = 1e-9
ABSOLUTE_TOLERANCE = 1e-12
LEAST_ROUNDED_PLACES = 4
NESTED = ("array", "map", "struct")
# Hive prints nested values as JSON, except that a map's key need not be in quotes.
TEXT_OR_BARE_KEY = re.compile(r'"(?:[^"\\]|\\.)*"|(?<=[{,])([\w.+-]+)(?=:)')


@dataclass(frozen=True)
class Between:
    """Any value from `low` to `high` is right."""

    low: Any
    high: Any

    def __repr__(self) -> str:
        return f"{self.low} to {self.high}"


def plain(row: Iterable[Any]) -> Row:
    """Convert a row to the form that a result file stores."""
    return tuple(map(_plain, row))


def from_duckdb(row: Iterable[Any]) -> Row:
    return tuple(_nested(x) if isinstance(x, list | dict) else _scalar(x) for x in row)


def from_hive(row: Row, types: Sequence[str]) -> Row:
    return tuple(
        _parsed(value) if kind in NESTED and value is not None else _scalar(value)
        for value, kind in zip(row, types, strict=True)
    )


def is_number(value: Any) -> bool:
    return isinstance(value, int | float | Decimal)


def is_loose(value: Any) -> bool:
    """Tell whether a value is compared with a tolerance or as a range."""
    return any(map(is_loose, value)) if type(value) is tuple else isinstance(value, float | Between)


def same(one: Any, other: Any) -> bool:
    """Tell whether two values or rows match. Only `other` may be a range."""
    if type(one) is type(other) is tuple:
        return len(one) == len(other) and all(map(same, one, other))
    if isinstance(other, Between):
        is_alike = type(one) is type(other.low) or (is_number(one) and is_number(other.low))
        is_inside = is_alike and other.low <= one <= other.high
        return is_inside or same(one, other.low) or same(one, other.high)
    if float in (type(one), type(other)) and is_number(one) and is_number(other):
        slack = ABSOLUTE_TOLERANCE + _rounding(one) + _rounding(other)
        return math.isclose(one, other, rel_tol=RELATIVE_TOLERANCE, abs_tol=slack)
    return bool(one == other)


def span(values: Sequence[Any]) -> Any:
    """Return the range that covers the values or rows, or the first if they have no order."""
    first = values[0]
    if all(type(each) is tuple and len(each) == len(first) for each in values):
        return tuple(map(span, zip(*values, strict=True)))
    is_ordered = all(map(is_number, values)) or all(isinstance(each, str) for each in values)
    return Between(min(values), max(values)) if is_ordered and len(set(values)) > 1 else first


def _plain(value: Any) -> Any:
    return str(value) if isinstance(value, tuple | bytes | Between) else _scalar(value)


def _scalar(value: Any) -> Any:
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)  # JSON has no NaN, and NaN is not equal to itself
    return str(value) if isinstance(value, date) else value


def _parsed(printed: str) -> Any:
    quoted = TEXT_OR_BARE_KEY.sub(lambda match: f'"{match[1]}"' if match[1] else match[0], printed)
    try:
        return _nested(json.loads(quoted, strict=False))
    except ValueError:  # binary values are printed raw
        return printed


def _nested(value: Any) -> Any:
    """Convert a nested value to tuples. A map has no order, so its entries are sorted."""
    if value == [""]:  # Hive's result files cannot tell it from an empty array
        return ()
    if isinstance(value, dict):
        entries = ((_key(key), _nested(x)) for key, x in value.items())
        return tuple(sorted(entries, key=repr))
    if isinstance(value, datetime) and value.microsecond:
        return str(value).rstrip("0")
    if isinstance(value, Decimal):
        return float(value)
    return tuple(map(_nested, value)) if isinstance(value, list) else _scalar(value)


def _key(value: Any) -> str:
    return json.dumps(value) if isinstance(value, bool) else str(_nested(value))


def _rounding(number: Any) -> float:
    """Return the rounding error of a decimal that Hive rounds and DuckDB gives as a float."""
    places = -int(number.as_tuple().exponent) if isinstance(number, Decimal) else 0
    return 0.5 * 10**-places if places >= LEAST_ROUNDED_PLACES else 0
