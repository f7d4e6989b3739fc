"""Reads what Spark records about its own data source tables in their properties."""

import json
from dataclasses import replace

from harness.sql.spec import Spec

PROVIDER = "spark.sql.sources.provider"
SCHEMA = "spark.sql.sources.schema"
# The one column that Hive shows for a table whose format or types Spark keeps to itself.
PLACEHOLDER = {"col": "array<string>"}


def provider(spec: Spec) -> str | None:
    """Return the format of a data source table, or None for a table of Hive's."""
    name = spec.properties.get(PROVIDER, "hive").lower()
    return None if name == "hive" else name


def is_hidden_from_hive(spec: Spec) -> bool:
    return bool(provider(spec)) and spec.columns == PLACEHOLDER and not has_hives_columns(spec)


def has_hives_columns(spec: Spec) -> bool:
    """Tell whether Spark's schema names the same columns. Hive's ALTER TABLE does not update it."""
    schema = spec.properties.get(SCHEMA) or "".join(_listed(spec, "part"))
    try:
        return {field["name"].lower() for field in json.loads(schema)["fields"]} == set(spec.types)
    except (ValueError, KeyError, TypeError):
        return False


def with_sparks_buckets(spec: Spec) -> Spec:
    """Replace Hive's buckets, which Spark ignores when it reads, by Spark's own if it has any."""
    count = spec.properties.get(f"{SCHEMA}.numBuckets", "")
    return replace(
        spec,
        buckets=int(count) if count.isdecimal() else None,
        bucket_by=[name.lower() for name in _listed(spec, "bucketCol")],
        sort_by=[name.lower() for name in _listed(spec, "sortCol")],
        descending=[],
    )


def _listed(spec: Spec, kind: str) -> list[str]:
    values: list[str] = []
    while (name := f"{SCHEMA}.{kind}.{len(values)}") in spec.properties:
        values.append(spec.properties[name])
    return values
