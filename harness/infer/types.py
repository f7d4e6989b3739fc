"""The types that a text column may have. Each is tried on every value."""

import re
from abc import ABC, abstractmethod
from datetime import datetime
from decimal import Decimal
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from harness.infer import calendar
from harness.sources import buffers
from harness.sources.delimited import numbers, times
from harness.workload.columns import MOST_DIGITS, NumberFormat

MOST_TOKENS = 3
CURRENCY = r"(?:NT|US|HK|R)?\$|[€£¥₹₩]"
CODE = r"[+-]?0(0*[1-9]|0+\.0*[1-9]).*|\+\d{7,}|\d+[eE]\d+"  # 007, a telephone number, 12E3
MONEY_SCALE = 4
DOUBLE_DIGITS = 15
USUAL_DIGITS = 18  # what fits in 64 bits
SHAPES_KEPT = 100_000
ONES = bytes.maketrans(b"23456789", b"1" * 8)


class Texts:
    """Values with their shapes, in which each digit but 0 is 1. A few shapes decide most types."""

    def __init__(self, values: pa.Array) -> None:
        encoded = buffers.translated(values, ONES).dictionary_encode()
        self.values, self.shapes, self._indices = values, encoded.dictionary, encoded.indices

    def shaped(self, of_shapes: pa.Array) -> pa.Array:
        if not pc.any(of_shapes).as_py():
            return self.values[:0]
        is_all = of_shapes.true_count == len(of_shapes)
        return self.values if is_all else self.values.filter(of_shapes.take(self._indices))


class TypeGuess(ABC):
    kind: str

    def __init__(self) -> None:
        self.rows = self.odd_rows = 0
        self.odd: list[str] = []  # the first values that do not fit
        self.example: str | None = None  # a value that the competing guess would read differently

    @property
    def is_hopeless(self) -> bool:
        return len(self.odd) > MOST_TOKENS and 10 * self.odd_rows > self.rows

    def add(self, texts: Texts) -> None:
        odd = self._unfit_values(texts)
        self.rows += len(texts.values) - len(odd)
        self.odd_rows += len(odd)
        first = odd.unique()[: MOST_TOKENS + 1].to_pylist()
        self.odd = list(dict.fromkeys(self.odd + first))[: MOST_TOKENS + 1]

    @property
    def spelling(self) -> dict[str, Any]:
        """Return the keys of `settings` that still apply if the user declares the type."""
        return {}

    @abstractmethod
    def _unfit_values(self, texts: Texts) -> pa.Array:
        """Return the values that do not fit this type."""

    @abstractmethod
    def settings(self) -> dict[str, Any] | None:
        """Return the column's keys for workload.yaml, or None if it should stay text."""


class Numbers(TypeGuess):
    kind = "numbers"

    def __init__(self, number_format: NumberFormat, is_sheet: bool = False) -> None:
        super().__init__()
        self._format, self._is_sheet = number_format, is_sheet
        self._whole = 0
        self._scales: set[int] = set()
        self._signs: set[str] = set()
        self._seen: set[str] = set()
        self._fitting = pa.array([], pa.string())  # shapes

    def _unfit_values(self, texts: Texts) -> pa.Array:
        fits = pc.is_in(texts.shapes, self._fitting)
        if len(new := texts.shapes.filter(pc.invert(fits))):
            fitting = self._try(new)
            self._fitting = pa.concat_arrays([self._fitting[:SHAPES_KEPT], new.filter(fitting)])
            fits = pc.replace_with_mask(fits, pc.invert(fits), fitting)
        if not self.example and "marked" in self._seen:
            marked = texts.shaped(pc.and_(fits, pc.match_substring_regex(texts.shapes, "[.,]")))
            self.example = self._bare(marked[:1])[0].as_py() if len(marked) else None
        is_long = pc.greater(pc.binary_length(texts.shapes), DOUBLE_DIGITS)
        if "exponent" in self._seen:
            is_long = pc.or_(is_long, pc.match_substring_regex(texts.shapes, r"[eE]\+?\d{3}"))
        if len(long := texts.shaped(pc.and_(fits, is_long))):
            self._check_precision(long)
        return texts.shaped(pc.invert(fits))

    def _bare(self, texts: pa.Array) -> pa.Array:
        return numbers.without_currency(numbers.signed(texts), CURRENCY)

    def _check_precision(self, texts: pa.Array) -> None:
        """Check long numbers digit by digit, since their shapes do not show which types fit."""
        if self._signs or "respelled" in self._seen:
            texts = numbers.respelled(self._bare(texts), self._format)
        is_whole = not self._seen & {"fraction", "exponent", "past 64 bits"}
        if is_whole and numbers.cast_if_plain(texts, pa.int64()) is None:
            self._seen |= {"past 64 bits"} if numbers.parse(texts, pa.int64()).null_count else set()
        doubles = texts.cast(pa.float64())
        if not pc.all(pc.is_finite(doubles)).as_py():
            self._seen.add("code")
        elif "past a double" not in self._seen:
            respelled = texts.filter(pc.not_equal(doubles.cast(pa.string()), texts))
            exact = (x for x in respelled.to_pylist() if "e" not in x.lower())
            if any(Decimal(repr(float(each))) != Decimal(each) for each in exact):
                self._seen.add("past a double")

    def _try(self, texts: pa.Array) -> pa.Array:
        """Return which shapes are numbers, and record their traits."""
        signed, bare = numbers.signed(texts), self._bare(texts)
        plain = numbers.respelled(bare, self._format)
        fits = numbers.parse(plain, pa.float64()).is_valid()
        texts, signed, bare, plain = (each.filter(fits) for each in (texts, signed, bare, plain))
        signs = pc.extract_regex(texts, f"(?P<sign>{CURRENCY})").drop_null()
        self._signs.update(signs.field("sign").unique().to_pylist())
        digits = pc.extract_regex(plain, r"^[+-]?(?P<whole>\d*)\.?(?P<fraction>\d*)$").drop_null()
        self._whole = max(self._whole, pc.max(pc.binary_length(digits.field(0))).as_py() or 0)
        self._scales.update(pc.binary_length(digits.field(1)).unique().to_pylist())
        traits = {
            "respelled": pc.or_(pc.not_equal(texts, signed), pc.not_equal(bare, plain)),
            "code": numbers.matches(plain, CODE),
            "marked": numbers.matches(bare, ".*[.,].*"),
            "not finite": numbers.matches(plain, numbers.NOT_FINITE),
            "plain": pc.invert(numbers.matches(plain, f"00+|{numbers.NOT_FINITE}")),
            "padded": numbers.matches(plain, r"\d+\.\d*0"),
            "ordinal": numbers.matches(plain, r"\d+\."),
            "spaced": pc.match_substring(bare, " "),
            "exponent": numbers.matches(plain, ".*[eE].*"),
            "fraction": numbers.matches(plain, r".*\.(\d{2,}|[1-9]|)"),
        }
        self._seen.update(trait for trait, holds in traits.items() if pc.any(holds).as_py())
        return fits

    def settings(self) -> dict[str, Any] | None:
        is_telephone = "spaced" in self._seen and "fraction" not in self._seen and not self._signs
        is_code = "code" in self._seen or "plain" not in self._seen
        # Only a text cell ends in a point or a zero. As a number, 1.10 would be the same as 1.1.
        is_outline = "ordinal" in self._seen or ("padded" in self._seen and len(self._scales) > 1)
        is_code |= self._is_sheet and is_outline and not self._signs
        if is_telephone or is_code or len(self._signs) > 1 or not self._type():
            return None
        return {"type": self._type(), **self.spelling}

    @property
    def spelling(self) -> dict[str, Any]:
        return {
            "number_format": self._format if "respelled" in self._seen else None,
            "currency": min(self._signs, default=None),
        }

    def _type(self) -> str | None:
        double = None if "past a double" in self._seen and self._whole > DOUBLE_DIGITS else "double"
        if "not finite" in self._seen:
            return double
        if not self._seen & {"fraction", "exponent", "past 64 bits"}:
            return "bigint"
        scale = max(self._scales, default=0)
        is_money = scale <= MONEY_SCALE or len(self._scales) == 1 or self._signs
        can_be_exact = "exponent" not in self._seen and self._whole + scale <= MOST_DIGITS
        if can_be_exact and (is_money or "past a double" in self._seen):
            return f"decimal({max(USUAL_DIGITS, self._whole + scale)},{scale})"
        return double


class TimeSpellings(TypeGuess):
    kind = "dates or times"

    def __init__(self, day_first: bool) -> None:
        super().__init__()
        self._day_first = day_first
        self._formats: dict[str, None] = {}
        self.ends: list[datetime] = []  # the first time and the last

    @property
    def has_short_years(self) -> bool:
        return any(re.match(r"%[dm].%[dm].%y", each) for each in self._formats)

    @property
    def spelling(self) -> dict[str, Any]:
        return {"time_formats": list(self._formats)}

    def _unfit_values(self, texts: Texts) -> pa.Array:
        likely = numbers.matches(texts.shapes, calendar.LIKELY)
        shapes = times.respelled(texts.shapes.filter(likely)).to_pylist()
        found = pa.array([calendar.spelling(x, self._day_first) for x in shapes], pa.string())
        spellings = pc.replace_with_mask(pa.nulls(len(likely), pa.string()), likely, found)
        unfit = [texts.shaped(spellings.is_null())]
        for spelling in found.drop_null().unique().to_pylist():
            values = texts.shaped(pc.equal(spellings, spelling).fill_null(False))
            unfit.append(values.filter(self._parsed(values, spelling).is_null()))
        return pa.concat_arrays(unfit)

    def _parsed(self, texts: pa.Array, spelling: str) -> pa.Array:
        found = times.cast_if_iso(texts, [spelling])
        found = times.parse(texts, [spelling]) if found is None else found
        if found.null_count < len(found):
            self._formats[spelling] = None
            ends = [*self.ends, *pc.min_max(found).as_py().values()]
            self.ends = [min(ends), max(ends)]
        if not self.example and re.match("%[dm].%[dm]", spelling):
            differs = pc.not_equal(pc.day(found), pc.month(found))
            differs = found.is_valid() if "%y" in spelling else differs
            self.example = next(iter(texts.filter(differs)[:1].to_pylist()), None)
        return found

    def settings(self) -> dict[str, Any] | None:
        formats = list(self._formats)
        dated, zoned = ({mark in each for each in formats} for mark in ("%d", "%z"))
        if len(dated) > 1 or len(zoned) > 1:
            return None
        if dated == {False}:  # Hive has no type for a time of day, so it is text that sorts
            stored = "%H:%M:%S" if any("%S" in each for each in formats) else "%H:%M"
            return {"type": "string", "time_formats": list(dict.fromkeys([stored, *formats]))}
        kind = "timestamp" if any("%M" in each for each in formats) else "date"
        is_iso = set(formats) <= set(times.ISO_FORMATS[kind])
        return {"type": kind, "time_formats": [] if is_iso else formats}


class Booleans(TypeGuess):
    kind = "booleans"

    def __init__(self) -> None:
        super().__init__()
        self._seen: set[str] = set()

    def _unfit_values(self, texts: Texts) -> pa.Array:
        fits = numbers.matches(texts.shapes, "(?i:true|false)|t|f")
        self._seen.update(texts.shapes.filter(fits).to_pylist())
        return texts.shaped(pc.invert(fits))

    def settings(self) -> dict[str, Any] | None:
        """Accept PostgreSQL's `t` and `f` only together, since either alone may be any code."""
        is_clear = self._seen == {"t", "f"} or not self._seen & {"t", "f"}
        return {"type": "boolean"} if is_clear else None
