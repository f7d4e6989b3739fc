"""Tracks which types fit all the values of one column."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness.infer.options import ReadingOptions
from harness.infer.types import MOST_TOKENS, Booleans, Numbers, Texts, TimeSpellings, TypeGuess
from harness.sources import buffers
from harness.workload.columns import Column

DISTINCT_COUNTED = 1_000
FIRST_ROWS = 2_000  # enough to rule most guesses out, before they cost much
NULL_MARK = r"\N"
GUESS_FOR_TYPE = {"date": TimeSpellings, "timestamp": TimeSpellings, "boolean": Booleans}


class ColumnProfile:
    def __init__(
        self, column: Column, nulls: list[str], stays_text: bool, is_sheet: bool = False
    ) -> None:
        """Start a profile. A sheet's numbers always have a decimal point, never a decimal comma."""
        self.column, self._nulls = column, nulls
        self._point, self._comma = Numbers("1,234.5", is_sheet), Numbers("1.234,5")
        self._day, self._month = TimeSpellings(day_first=True), TimeSpellings(day_first=False)
        everything = [self._point, self._comma, self._day, self._month, Booleans()]
        if is_sheet:
            everything.remove(self._comma)
        self._guesses: list[TypeGuess] = [] if stays_text else everything
        self._blanks: Counter[str | None] = Counter()  # missing and empty values, as written
        self._distinct: set[int] = set()
        self.is_ascii = True

    @property
    def distinct(self) -> int:
        return min(len(self._distinct), DISTINCT_COUNTED)

    @property
    def has_null_marks(self) -> bool:
        return NULL_MARK in self._blanks

    @property
    def is_empty(self) -> bool:
        return not self._distinct and not self.has_null_marks

    @property
    def time_range(self) -> list[datetime]:
        return next((each.ends for each in self._possible if isinstance(each, TimeSpellings)), [])

    def has_value(self, text: str) -> bool:
        """Return whether the text is among the first distinct values."""
        return hash(text.strip()) in self._distinct

    def nulls(self, typed_column: Column) -> int:
        is_typed = typed_column.type != "string" or typed_column.time_formats
        return sum(
            count
            for text, count in self._blanks.items()
            if text is None or (text.strip() if is_typed else text) in typed_column.missing
        )

    def add(self, texts: pa.Array) -> None:
        if not self._distinct and len(texts) > FIRST_ROWS:
            self._add(texts[:FIRST_ROWS])
            texts = texts[FIRST_ROWS:]
        self._add(texts)

    def _add(self, texts: pa.Array) -> None:
        self._blanks[None] += texts.null_count
        content = buffers.content(texts)
        self.is_ascii &= content.isascii()
        is_counting = self.distinct < DISTINCT_COUNTED
        if not (self._guesses or self._nulls or is_counting or b"\\" in content):
            return
        filled = self._without_blanks(texts.drop_null())
        if is_counting:
            self._distinct.update(map(hash, filled.unique()[:DISTINCT_COUNTED].to_pylist()))
        if self._guesses and len(filled):
            shaped = Texts(filled)
            for guess in self._guesses:
                guess.add(shaped)
            self._guesses = [each for each in self._guesses if not each.is_hopeless]

    def _without_blanks(self, texts: pa.Array) -> pa.Array:
        """Trim the texts, and drop the blanks and `\\N`, which never rule out a type."""
        is_bare = buffers.has_only(texts, bytes(range(33, 127)))
        trimmed, tokens = texts if is_bare else pc.utf8_trim_whitespace(texts), ["", *self._nulls]
        tokens += [NULL_MARK] if b"\\" in buffers.content(texts) else []
        if not np.isin(buffers.lengths(trimmed), [len(each.encode()) for each in tokens]).any():
            return trimmed
        blank = pc.is_in(trimmed, pa.array(tokens))
        written, counts = pc.value_counts(texts.filter(blank)).flatten()
        self._blanks.update(dict(zip(written.to_pylist(), counts.to_pylist(), strict=True)))
        return trimmed.filter(pc.invert(blank))

    @property
    def _possible(self) -> list[TypeGuess]:
        return [each for each in self._guesses if not each.odd and each.rows and each.settings()]

    @property
    def is_typed(self) -> bool:
        return bool(self._possible)

    @property
    def has_decimal_comma(self) -> bool:
        return self._possible == [self._comma]

    @property
    def near_type(self) -> TypeGuess | None:
        """Return the type that would fit except for a few values."""
        near = [
            each
            for each in self._guesses
            if each.odd and each.rows and each.settings()
            if len(each.odd) == 1 or self.distinct > 2 * len(each.odd)
        ]
        return None if self._possible else min(near, key=lambda each: each.odd_rows, default=None)

    @property
    def tokens(self) -> list[str]:
        """Return the few texts that may mean NULL, and that alone keep the column as text."""
        odd = self.near_type.odd if self.near_type else []
        are_words = not any(character.isdigit() for each in odd for character in each)
        return odd if len(odd) == 1 or (len(odd) <= MOST_TOKENS and are_words) else []

    def question(self, options: ReadingOptions, commas_are_likely: bool) -> str | None:
        """Return the message for an ambiguity that only the user can resolve, if there is one."""
        possible, name = self._possible, self.column.name
        dates = [each for each in possible if isinstance(each, TimeSpellings) and each.example]
        # With a year of two digits, the values cannot show that it does not come first.
        is_open = len(dates) == 2 or any(each.has_short_years for each in dates)
        if is_open and options.day_first is None:
            return f"{name}: {dates[0].example!r} is ambiguous. Add --day-first or --month-first."
        example = self._point.example if possible == [self._point, self._comma] else None
        if example and options.decimal_comma is None and ("," in example or commas_are_likely):
            return (
                f"{name}: {example!r} can be read as two different numbers. Add --decimal-comma "
                "if the files write 1.234,5 or --thousands-comma if they write 1,234.5."
            )
        return None

    def typed_column(
        self, options: ReadingOptions, nulls: Sequence[str] = (), type: str | None = None
    ) -> Column:
        """Return the column with its type and format. With a `type`, infer only the format."""
        wanted = [
            self._comma if options.decimal_comma else self._point,
            self._month if options.day_first is False else self._day,
        ]
        settings: dict[str, Any] = {}
        if type:
            kind = GUESS_FOR_TYPE.get(type, Numbers)
            alike = (each for each in self._guesses if isinstance(each, kind))
            best = min(alike, key=lambda each: (each.odd_rows, each not in wanted), default=None)
            settings = {} if type == "string" else {"type": type, **(best.spelling if best else {})}
            if type == "date":  # it cannot hold a time of day
                formats = settings.get("time_formats", [])
                settings["time_formats"] = [each for each in formats if "%M" not in each]
        elif possible := sorted(self._possible, key=lambda each: each not in wanted):
            settings = possible[0].settings() or {}
        blanks = [each for each in self._blanks if each is not None]
        if settings:
            missing = {"", *(each.strip() for each in blanks)}
        else:
            missing = {each for each in blanks if each.strip() in self._nulls}
        return self.column.model_copy(update=settings | {"missing": sorted({*missing, *nulls})})
