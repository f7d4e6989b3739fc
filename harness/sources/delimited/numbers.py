"""Parses numbers. A value that its type cannot hold exactly becomes null, and is never rounded."""

import pyarrow as pa
import pyarrow.compute as pc

from harness.sources import buffers

# `12.0` is how data frames save a whole number; `1.000` may be a thousand, so it does not fit.
WHOLE_NUMBER = r"[+-]?\d{1,19}(\.00?)?"
EXPONENT = r"([eE][+-]?\d+)?"
NUMBER = rf"[+-]?(\d+\.?\d*|\.\d+){EXPONENT}"
NOT_FINITE = r"(?i:nan|[+-]?inf(inity)?)"
SPACES = " \u00a0\u202f"
# The marks between thousands, and the decimal mark.
MARKS = {"1,234.5": (f"[,'’{SPACES}]", "."), "1.234,5": (f"[.'’{SPACES}]", ",")}


def matches(text: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(text, f"^(?:{pattern})$")


def keep(values: pa.Array, condition: pa.Array) -> pa.Array:
    return pc.if_else(condition, values, None)


def signed(text: pa.Array) -> pa.Array:
    """Rewrite a typeset minus, (1.50) and 1.50- as -1.50. Without cents, (1) may be a label."""
    amount = r"([^-+()]*[.,]\d\d[^-+()\d]*)"
    return pc.replace_substring_regex(text, rf"^−(.*)$|^\({amount}\)$|^{amount}-$", r"-\1\2\3")


def without_currency(text: pa.Array, sign: str) -> pa.Array:
    """Remove the currency sign, given as a regular expression, from before or after an amount."""
    around = f"^([+-]?)(?:{sign})[{SPACES}]?(.+)$|^(.+?)[{SPACES}]?(?:{sign})$"
    return pc.replace_substring_regex(text, around, r"\1\2\3")


def respelled(text: pa.Array, number_format: str) -> pa.Array:
    """Rewrite numbers as 1234.5. Text that is not in the given format becomes null."""
    group, mark = MARKS[number_format]
    whole = rf"([1-9]\d{{0,2}}({group}\d{{3}})+|\d+)"
    number = rf"[+-]?({whole}([{mark}]\d*)?|[{mark}]\d+){EXPONENT}"
    text = keep(text, matches(text, f"{number}|{NOT_FINITE}"))
    return pc.replace_substring(pc.replace_substring_regex(text, group, ""), mark, ".")


def cast_if_plain(text: pa.Array, arrow_type: pa.DataType) -> pa.Array | None:
    """Cast plain digits with Arrow, which is much faster than `parse`. Otherwise return None."""
    is_decimal = pa.types.is_decimal(arrow_type)
    longest = 38 - arrow_type.scale if is_decimal else 38  # Arrow would wrap around
    if not buffers.has_only(text, b"0123456789-.") or (buffers.lengths(text) > longest).any():
        return None
    try:
        return text.cast(arrow_type)
    except pa.ArrowInvalid:
        return None


def parse(text: pa.Array, arrow_type: pa.DataType) -> pa.Array:
    if pa.types.is_integer(arrow_type):
        return _whole_numbers(text, arrow_type)
    if pa.types.is_decimal(arrow_type):
        return _decimals(text, arrow_type)
    is_special = matches(text, NOT_FINITE)
    values = keep(text, pc.or_(matches(text, NUMBER), is_special)).cast(arrow_type)
    return keep(values, pc.or_(pc.is_finite(values), is_special))


def _whole_numbers(text: pa.Array, arrow_type: pa.DataType) -> pa.Array:
    exact = keep(text, matches(text, WHOLE_NUMBER)).cast(pa.decimal128(21, 2))
    bound = 2 ** (arrow_type.bit_width - 1)
    low, high = (pa.scalar(number, exact.type) for number in (-bound, bound))
    return keep(exact, pc.and_(pc.greater_equal(exact, low), pc.less(exact, high))).cast(arrow_type)


def _decimals(text: pa.Array, arrow_type: pa.DataType) -> pa.Array:
    whole, scale = arrow_type.precision - arrow_type.scale, arrow_type.scale
    digits = rf"^([+-]?)0*(\d{{0,{whole}}})(?:(\.\d{{0,{scale}}})0*)?$"
    text = keep(text, pc.and_(matches(text, NUMBER), matches(text, digits)))
    return pc.replace_substring_regex(text, digits, r"\10\2\3").cast(arrow_type)
