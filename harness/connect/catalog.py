"""A table's partitions and their locations, as the metastore has them."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from urllib.parse import unquote

from harness import progress
from harness.connect.address import HiveAddress
from harness.connect.hive import Hive, QueryError, Row
from harness.errors import InputError, TableRefusedError
from harness.sql import filters
from harness.sql.partitions import DEFAULT_PARTITION
from harness.sql.spec import quoted
from harness.sql.statements import literal

SETTINGS = {
    # With these, a plan lists the partitions and looks at no file.
    "hive.fetch.task.conversion": "more",
    "hive.fetch.task.conversion.threshold": -1,
    "hive.fetch.task.caching": "false",
    "hive.cbo.enable": "false",
    "hive.stats.estimate": "false",
}
MOST_SINGLE_PARTITIONS = 10
BUCKETS = "bucket_count"
# One plan lists all partitions, where DESCRIBE would take a statement for each.
PARTITION = re.compile(
    r"^ {12}partition values:\n((?: {14}.*\n)+) {12}properties:\n(?: {14}.*\n)*? {14}location (.+)",
    re.MULTILINE,
)
# The properties that say how a partition's files are read. The table's are indented two more.
STORAGE = (
    r"^ {%d}(file\.inputformat|serialization\.(?:lib|null\.format|encoding)|bucket_count|\w+Char"
    r"|\w+\.delim) (.*)"
)


@dataclass(frozen=True)
class Partition:
    values: dict[str, str]
    location: str
    is_like_its_table: bool = True  # in its format, SerDe and buckets

    @property
    def name(self) -> str:
        return "/".join(f"{key}={value}" for key, value in self.values.items())

    @property
    def is_hot(self) -> bool:
        return self.location.startswith("hdfs://")

    @property
    def age_order(self) -> list[tuple[int, str]]:
        """The sort key. Digits count as numbers, so that month 9 comes before month 10."""
        parts = re.findall(r"[0-9]+|[^0-9]+", self.name)
        return [(int(part), "") if part[0] in "0123456789" else (-1, part) for part in parts]


def connect(address: HiveAddress) -> Hive:
    hive = Hive(address)
    hive.set({"hive.compute.query.using.stats": "false"})
    hive.prefer({"hive.query.results.cache.enabled": "false"} | SETTINGS)
    return hive


def table_name(given: str) -> str:
    """Return the name as the metastore spells it. It is then safe in a statement and in a path."""
    if not re.fullmatch(r"\w+\.\w+", given, re.ASCII):
        raise InputError(f"--table takes DATABASE.TABLE, not {given!r}.")
    return given.lower()


class HiveCatalog:
    """What the metastore knows of one table."""

    def __init__(self, hive: Hive, name: str, sees_all: bool = True) -> None:
        """Pass `sees_all=False` if the user may lack the right to describe other tables."""
        self._sees_all = sees_all
        self.hive, self.name = hive, table_name(name)
        self._quoted = "`{}`.`{}`".format(*self.name.split("."))
        self.description = described = self._ask(f"DESCRIBE FORMATTED {self._quoted}")
        rows = [[(cell or "").strip() for cell in row] for row in described]
        self.location = next((row[1] for row in rows if row[0] == "Location:"), "")
        self.owner = next((row[1] for row in rows if row[0] == "Owner:"), "")
        lowered = [[cell.lower() for cell in row] for row in rows]
        self.is_transactional = ["", "transactional", "true"] in lowered
        firsts, title = [row[0] for row in rows], "# Partition Information"
        below = firsts[firsts.index(title) + 2 :] if title in firsts else [""]
        self.keys = below[: below.index("")]

    def require_movable(self) -> None:
        problems = {
            "is a view. Name the table under it": not self.location,
            "is transactional: Hive alone may move its files": self.is_transactional,
            "has no partitions, and only partitions can be moved": not self.keys,
        }
        if problem := next((text for text, holds in problems.items() if holds), None):
            raise TableRefusedError(f"{self.name} {problem}.")

    def partitions(self) -> list[Partition]:
        """Return the partitions, oldest first. An unpartitioned table counts as one partition."""
        if not self.keys:
            return [Partition({}, HiveCatalog(self.hive, self.name).location.rstrip("/"))]
        planned = self.planned()
        found = [
            replace(planned[key], values=values)
            if (key := frozenset(values.items())) in planned
            else Partition(values, self._location(values).rstrip("/"))
            for values in self.keys_where(None)
        ]
        return sorted(found, key=lambda each: each.age_order)

    def planned(self) -> dict[frozenset[tuple[str, str]], Partition]:
        """Read the partitions from one plan, which shows only one partition for each folder."""
        lines = self._ask(f"EXPLAIN EXTENDED SELECT * FROM {self._quoted}")
        found = {}
        for block in re.split(r"(?m)^ {10}Partition$", "\n".join(line for (line,) in lines)):
            for values, location in PARTITION.findall(block):
                keys = dict(re.findall(r"^ +(\S+) (.*)", values, re.MULTILINE))
                own, usual = (dict(re.findall(STORAGE % x, block, re.MULTILINE)) for x in (14, 16))
                # The table's lines also show table properties, which apply to every partition.
                is_like = own.items() <= usual.items() and own.get(BUCKETS) == usual.get(BUCKETS)
                found[frozenset(keys.items())] = Partition(keys, location.rstrip("/"), is_like)
        return found

    def keys_where(self, condition: str | None) -> list[dict[str, str]]:
        if others := filters.columns_in(condition or "true") - set(self.keys):
            keys = ", ".join(self.keys)
            raise InputError(f"--where takes a condition on {keys} alone, and has {min(others)}.")
        if not self.keys:
            return [{}]
        return list(map(self.values_of, self._names_where(condition)))

    def values_of(self, partition: str) -> dict[str, str]:
        values = (unquote(part.partition("=")[2]) for part in partition.split("/"))
        return dict(zip(self.keys, values, strict=True))

    def _names_where(self, condition: str | None) -> list[str]:
        where = f" WHERE ({condition}\n)" if condition else ""
        if not where or self.hive.version().startswith("4."):
            return [name for (name,) in self._ask(f"SHOW PARTITIONS {self._quoted}{where}")]
        plan = self._ask(f"EXPLAIN DEPENDENCY SELECT * FROM {self._quoted}{where}")
        read = json.loads("".join(line for (line,) in plan))["input_partitions"]
        return [each["partitionName"].split("@", 2)[2] for each in read]

    def point(self, values: dict[str, str], location: str) -> None:
        self.hive.run(f"ALTER TABLE {self._partition(values)} SET LOCATION {literal(location)}")

    def read(self, partitions: list[dict[str, str]]) -> dict[str, list[int]]:
        """Return the count and a hash of the rows that Hive reads from each partition file."""
        wanted = " AND ".join(
            f"CAST(`{key}` AS STRING) IN ({', '.join({literal(each[key]) for each in partitions})})"
            for key in self.keys
        )
        rows = (
            f"SELECT INPUT__FILE__NAME AS file, hash(*) AS digest FROM {self._quoted} "
            f"WHERE {wanted}"
        )
        found = self.hive.rows(f"SELECT file, count(*), sum(digest) FROM ({rows}) r GROUP BY file")
        return {file: figures for file, *figures in found}

    def analyze(self, partitions: list[dict[str, str]]) -> None:
        """Update the partitions' statistics of files and bytes."""
        every = f"{self._quoted} PARTITION ({quoted(self.keys)})"
        has_null = any(DEFAULT_PARTITION in values.values() for values in partitions)
        is_all = self.keys and (len(partitions) > MOST_SINGLE_PARTITIONS or has_null)
        for target in [every] if is_all else map(self._partition, partitions):
            self.hive.run(f"ANALYZE TABLE {target} COMPUTE STATISTICS NOSCAN")

    def others_locations(self) -> Iterator[tuple[str, str]]:
        """Yield the location of every other table and partition, with the table's name."""
        for other in set(table_names(self.hive)) - {self.name}:
            yield from ((x, other) for x in locations_of(self.hive, other, self._sees_all))

    def locations(self) -> list[str]:
        if not self.location:
            return []
        partitions = self.partitions() if self.keys and not self.is_transactional else []
        return [self.location, *(each.location for each in partitions)]

    def _location(self, values: dict[str, str]) -> str:
        rows = self._ask(f"DESCRIBE FORMATTED {self._partition(values)}")
        return next(row[1].strip() for row in rows if row[0].strip() == "Location:")

    def _partition(self, values: dict[str, str]) -> str:
        spec = ", ".join(f"`{key}` = {literal(value)}" for key, value in values.items())
        return f"{self._quoted} PARTITION ({spec})" if values else self._quoted

    def _ask(self, sql: str) -> list[Row]:
        try:
            return self.hive.rows(sql)
        except QueryError as error:
            raise InputError(f"Hive cannot describe {self.name}: {error}") from None


def table_names(hive: Hive) -> list[str]:
    return [
        f"{database}.{name}"
        for (database,) in hive.rows("SHOW DATABASES")
        for (name,) in hive.rows(f"SHOW TABLES IN `{database}`")
    ]


def locations_of(hive: Hive, table: str, sees_all: bool) -> list[str]:
    """Return the location of a table and of each of its partitions."""
    with suppress(InputError):
        return HiveCatalog(hive, table).locations()
    try:
        return _shown_locations(hive.address, table)
    except QueryError:
        if not sees_all:
            progress.warn(f"Could not check whether {table} shares a folder.")
        elif table in table_names(hive):  # and so it was not dropped a moment ago
            raise
        return []


def _shown_locations(address: HiveAddress, table: str) -> list[str]:
    """Ask for each location in turn. Unlike DESCRIBE, this works if the SerDe's jar is missing."""
    database, _, name = table.partition(".")
    with Hive(address) as hive:
        hive.run(f"USE `{database}`")  # with a partition, Hive overlooks the statement's IN
        shown = [hive.rows(asking := f"SHOW TABLE EXTENDED LIKE {literal(name)}")]
        if ("partitioned:true",) in shown[0]:
            for (partition,) in hive.rows(f"SHOW PARTITIONS `{name}`"):
                pairs = (part.partition("=") for part in partition.split("/"))
                values = ", ".join(f"`{key}` = {literal(unquote(x))}" for key, _, x in pairs)
                shown.append(hive.rows(f"{asking} PARTITION ({values})"))
    lines = (line for rows in shown for (line,) in rows)
    return [x.removeprefix("location:") for x in lines if x.startswith("location:")]
