"""The part of a table from which its layouts are predicted."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from harness.sql.spec import Spec
from harness.workload.keys import Key
from harness.workload.table import TableDefinition

Mask = NDArray[np.bool_]
Numbers = NDArray[np.int64]


class SampleNeeds(NamedTuple):
    tests: list[str]  # conditions in HiveQL, on the table's unqualified columns
    ordered: list[Key]  # the columns, and functions of columns, whose order matters


@dataclass(frozen=True)
class TableSample:
    """Stretches of consecutive rows in the source's order. Every row had the same chance."""

    definition: TableDefinition
    original: Spec | None  # with its codec, for a user's table or for files kept as they are
    # Each column, derived ones too, and each ordered key under its `name`. Strings may be
    # dictionary-encoded. For a table of the cluster these are stand-ins, which are equal and
    # compress where the values do, and which keep the order only of the ordered keys.
    rows: pa.Table
    stretches: Numbers  # for each row, the number of its file or of its piece of a large file
    passed: Mapping[str, Mask]  # by test. One that cannot be computed is missing
    total_rows: int  # of the whole table, as are the next two
    total_bytes: int  # in the starting layout
    total_files: int
    # The number of distinct values of an ordered key in the whole table, where that is known.
    distinct: Mapping[str, int]
    file_sizes: Numbers | None = None  # of each stretch's whole file, where that is known

    @property
    def share(self) -> float:
        return min(1, len(self.rows) / self.total_rows)


Sampler = Callable[[str, SampleNeeds], TableSample]  # by the table's name in the workload
