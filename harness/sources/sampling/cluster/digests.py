"""Asks Hive for what stands in for a copy's values: salted hashes, lengths, order and spread."""

import math
import secrets
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harness.cluster.workspace import refusals
from harness.connect.hive import Hive
from harness.sources.sampling.cluster.copies import STRETCH, TemporaryCopy
from harness.sources.table import ask
from harness.workload.table import ClusterTable

NUMBERS = ("tinyint", "smallint", "int", "bigint", "float", "double", "decimal")
TIMES = {"date": "datediff({}, '1970-01-01')", "timestamp": "to_unix_timestamp({})"}
# A cell has 12 hexadecimal digits of the value's hash, and 4 of its length.
Cells = NDArray[np.uint64]
NULL, LENGTH_MASK = np.uint64(2**64 - 1), np.uint64(2**16 - 1)
ASSUMED_BITS, ELEMENT_BYTES = 32, 8


class Expression(NamedTuple):
    sql: str
    type: str

    @property
    def kind(self) -> str:
        return self.type.partition("(")[0]


class Spread(NamedTuple):
    """How a column's numbers or times lie. Sizes are rounded logarithms, and so are no values."""

    span_bits: float
    size_bits: float
    scale: int  # the most digits behind the point
    is_clustered: bool  # each stretch has a small part of the span


class Digests(NamedTuple):
    stretches: NDArray[np.int64]  # for each row, the position of its stretch in the copy
    cells: dict[str, Cells]
    passed: dict[str, NDArray[np.bool_]]


class Digester:
    def __init__(
        self, hive: Hive, own: ClusterTable, copy: TemporaryCopy, columns: Mapping[str, Expression]
    ) -> None:
        self._hive, self._own, self._copy, self._columns = hive, own, copy, columns
        self._salt = secrets.token_hex(16)

    def rows(self, tests: Sequence[str]) -> Digests:
        """Fetch each row as one text, which is many times faster than a field for each cell."""
        flags = {test: f"CASE WHEN {test}\nTHEN '01' ELSE '00' END" for test in tests}
        if refusals(self._hive, {"": self._select(["1", *flags.values()])}):
            refused = refusals(self._hive, {x: self._select([sql]) for x, sql in flags.items()})
            flags = {test: sql for test, sql in flags.items() if test not in refused}
        cells = [f"substr({STRETCH}, 1, 16)", *map(self._cell, self._columns.values())]
        query = self._select([f"concat({', '.join([*cells, *flags.values()])})"])
        texts = ask(self._hive, self._own, query)
        data = np.frombuffer(bytes.fromhex("".join(x for (x,) in texts)), np.uint8)
        data = data.reshape(len(texts), -1)
        ids, *columns = data[:, : 8 * len(cells)].copy().view(">u8").astype(np.uint64).T
        numbers = {int(each.id[:16], 16): at for at, each in enumerate(self._copy.stretches)}
        return Digests(
            np.array([numbers[each] for each in ids.tolist()]),
            dict(zip(self._columns, columns, strict=True)),
            dict(zip(flags, data[:, 8 * len(cells) :].T == 1, strict=True)),
        )

    def orders(self, names: Sequence[str]) -> dict[str, Cells]:
        """Return each column's distinct cells in the order of their values."""
        if not names:
            return {}
        entries = []
        for at, column in enumerate(self._columns[name] for name in names):
            number = f"CAST({column.sql if column.kind in NUMBERS else 'NULL'} AS DOUBLE)"
            fields = f"'k', {at}, 'n', {number}, 't', {self._text(column)}"
            entries.append(f"named_struct({fields}, 'c', {self._cell(column)})")
        view = f"LATERAL VIEW inline(array({', '.join(entries)})) `_` AS `_k`, `_n`, `_t`, `_c`"
        every = f"SELECT `_k` k, `_n` n, `_t` t, `_c` c FROM {self._copy.name} {view}"
        ranks = "dense_rank() OVER (PARTITION BY k ORDER BY n, t)"
        ranked = f"SELECT k, c, {ranks} r FROM ({every}) e GROUP BY k, n, t, c"
        # Many cells go into one row, each after its rank.
        joined = "concat_ws('', collect_list(concat(lpad(hex(r), 16, '0'), c)))"
        query = f"SELECT k, {joined} FROM ({ranked}) ranked GROUP BY k, r DIV 1000"
        rows, found = ask(self._hive, self._own, query), {}
        for at, name in enumerate(names):
            data = bytes.fromhex("".join(text for key, text in rows if key == at))
            pairs = np.frombuffer(data, ">u8").astype(np.uint64).reshape(-1, 2)
            found[name] = pairs[pairs[:, 0].argsort(), 1]
        return found

    def spreads(self) -> dict[str, Spread]:
        columns = {x: y for x, y in self._columns.items() if y.kind in (*NUMBERS, *TIMES)}
        inner, outer = [], []
        for at, column in enumerate(columns.values()):
            value = f"CAST({TIMES.get(column.kind, '{}').format(column.sql)} AS DOUBLE)"
            digits = f"length(regexp_extract({self._text(column)}, '[.]([0-9]*[1-9])', 1))"
            inner.append(f"min({value}) a{at}, max({value}) z{at}, max({digits}) d{at}")
            span = f"(max(z{at}) - min(a{at}))"
            outer += [f"round(log2({span}), 1)", f"floor(log2(max(z{at})))", f"max(d{at})"]
            outer.append(f"avg(z{at} - a{at}) < {span} / 4")
        if not columns:
            return {}
        each = f"{self._select(inner)} GROUP BY INPUT__FILE__NAME, `_file`"
        (row,) = ask(self._hive, self._own, f"SELECT {', '.join(outer)} FROM ({each}) stretches")
        figures = (row[at : at + 4] for at in range(0, len(row), 4))
        return {
            name: Spread(_bits(span), _bits(size), scale or 0, bool(is_clustered))
            for name, (span, size, scale, is_clustered) in zip(columns, figures, strict=True)
        }

    def _select(self, items: Sequence[str]) -> str:
        return f"SELECT {', '.join(items)} FROM {self._copy.name}"

    def _text(self, column: Expression) -> str:
        if column.kind == "binary":
            return f"base64({column.sql})"
        if "<" in column.type:  # Hive cannot print a nested value, so its size is assumed
            is_list = column.type.startswith(("array", "map"))
            parts = f"size({column.sql})" if is_list else column.type.count(",") + 1
            padding = f"space({parts} * {ELEMENT_BYTES})"
            return f"if({column.sql} IS NULL, NULL, concat(hex(hash({column.sql})), {padding}))"
        return f"CAST({column.sql} AS STRING)"

    def _cell(self, column: Expression) -> str:
        text = self._text(column)
        digest = f"substr(md5(concat('{self._salt}', {text})), 1, 12)"
        size = f"octet_length({column.sql if column.kind == 'binary' else text})"
        is_fixed = column.kind in (*NUMBERS, *TIMES, "boolean")
        length = "'0000'" if is_fixed else f"lpad(hex(least({size}, {LENGTH_MASK})), 4, '0')"
        return f"coalesce(concat({digest}, {length}), '{NULL:x}')"


def _bits(logarithm: float | None) -> float:
    """Hive gives NULL for the logarithm of zero. Infinity and NaN tell nothing."""
    if logarithm is None:
        return 0
    return logarithm if math.isfinite(logarithm) and logarithm < 2**10 else ASSUMED_BITS
