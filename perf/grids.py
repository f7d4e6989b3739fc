"""Three workloads of lookups, ranges and totals, each with a grid of layouts to build and time."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from harness.workload import catalog

Keys = dict[str, Any]
MASK_QUERIES = {
    "lookup": "SELECT dt, adult, child FROM twmask WHERE code = '5901010076' ORDER BY dt",
    "one_day": "SELECT dt, sum(adult) FROM twmask WHERE day = '2020-02-17' GROUP BY dt",
    "hours": "SELECT count(*), sum(child) FROM twmask "
    "WHERE dt BETWEEN '2020/02/12 08:00:00' AND '2020/02/12 13:59:59'",
    "district": "SELECT name, max(adult) FROM twmask "
    "WHERE code >= '590101' AND code < '590102' GROUP BY name",
    "totals": "SELECT day, count(*), sum(adult), sum(child) FROM twmask GROUP BY day",
}
MASK_WEIGHTS = {"lookup": 10, "one_day": 3, "hours": 3, "district": 3, "totals": 1}
TPCH_QUERIES = {
    "lookup": "SELECT l_linenumber, l_quantity, l_comment FROM lineitem WHERE l_orderkey = 3000001",
    "part": "SELECT count(*), sum(l_quantity) FROM lineitem WHERE l_partkey BETWEEN 1000 AND 1100",
    "month": "SELECT l_shipmode, sum(l_extendedprice) FROM lineitem WHERE l_shipyear = 1995 "
    "AND l_shipdate BETWEEN DATE '1995-03-01' AND DATE '1995-03-31' GROUP BY l_shipmode",
}


def _both(name: str, **keys: Any) -> dict[str, Keys]:
    return {"_".join(filter(None, [x, name])): {"format": x, **keys} for x in ("orc", "parquet")}


def _grid(key: str, order: list[str], other_order: str | None = None) -> dict[str, Keys]:
    """Return 18 layouts. Sorting is slow, so only a small set gets a second order."""
    common = {
        **_both(""),
        **_both("split", partition_by=[key]),
        **_both("resorted", sort_by=order),
        **_both("zstd", codec="zstd"),
        **_both("groups", row_group_mb=8),
        **_both("resorted_groups", sort_by=order, row_group_mb=8),
        "orc_bloom": {"format": "orc", "bloom_filters": [order[0]]},
        "orc_split_snappy": {"format": "orc", "partition_by": [key], "codec": "snappy"},
    }
    if other_order:
        both = _both("split_sorted", partition_by=[key], sort_by=order)
        return common | _both("sorted", sort_by=[other_order]) | both
    return common | {
        "orc_snappy": {"format": "orc", "codec": "snappy"},
        "parquet_plain": {"format": "parquet", "codec": "none"},
        **_both("split_zstd", partition_by=[key], codec="zstd"),
    }


@dataclass(frozen=True)
class GridSet:
    name: str
    shipped: str
    table: str  # the only one that the workload keeps
    queries: dict[str, str]
    weights: dict[str, int]
    grid: dict[str, Keys]
    kept_queries: tuple[str, ...] = ()  # of the shipped workload

    @property
    def standard(self) -> dict[str, Keys]:
        layouts = catalog.find(self.shipped).definition.layouts.items()
        return {name: x.storage(self.table).choices for name, x in layouts if not x.on_request}

    def write(self, folder: Path, layouts: dict[str, Keys] | None = None) -> Path:
        """Write the workload, with these layouts or else with the shipped ones."""
        shipped = catalog.find(self.shipped)
        shutil.copytree(shipped.folder, folder, ignore=shutil.ignore_patterns("*.sql"))
        for name in self.kept_queries:
            shutil.copy(shipped.folder / f"queries/{name}.sql", folder / "queries")
        for name, sql in self.queries.items():
            (folder / f"queries/{name}.sql").write_text(sql)
        document = shipped.definition.model_dump(exclude_defaults=True)
        usual = self.standard
        size = {"source_mb_per_file": usual["parquet"]["source_mb_per_file"]}
        given = {name: size | keys for name, keys in (layouts or {}).items()}
        document |= {
            "name": self.name,
            "tables": [each for each in document["tables"] if each["name"] == self.table],
            "parameters": {},
            "weights": self.weights,
            "layouts": {"text": {}} | given | {"text": usual["text"]} if given else usual,
        }
        (folder / catalog.FILE_NAME).write_text(yaml.safe_dump(document, sort_keys=False), "utf-8")
        return folder


_BY_CODE = ["code", "dt"]
HOURLY = GridSet(
    "hourly", "twmask", "twmask", MASK_QUERIES, MASK_WEIGHTS, _grid("day", _BY_CODE, "dt")
)
FULL = GridSet("whole", "twmask", "twmask", MASK_QUERIES, MASK_WEIGHTS, _grid("day", _BY_CODE))
TPCH = GridSet(
    "lineitem",
    "tpch",
    "lineitem",
    TPCH_QUERIES,
    {"lookup": 5},
    _grid("l_shipyear", ["l_partkey"]),
    ("q01_pricing", "q06_discounts"),
)
