"""Adds up the figures of a workload's tables."""

import hashlib

from harness.results.model import Dataset


def combine(name: str, tables: list[Dataset]) -> Dataset:
    if len(tables) == 1:
        return tables[0].model_copy(update={"name": name})
    fingerprints = sorted((table.name, table.fingerprint) for table in tables)
    filters = [f"{table.filter} ({table.name})" for table in tables if table.filter]
    return Dataset(
        name=name,
        origin=tables[0].origin,
        kept_format=next(filter(None, (table.kept_format for table in tables)), None),
        fingerprint=hashlib.sha256(str(fingerprints).encode()).hexdigest(),
        files=sum(table.files for table in tables),
        bytes=sum(table.bytes for table in tables),
        rows=sum(table.rows for table in tables),
        rejected_rows=sum(table.rejected_rows for table in tables),
        files_without_header=[file for table in tables for file in table.files_without_header],
        skipped_files=[file for table in tables for file in table.skipped_files],
        table=", ".join(table.table for table in tables if table.table) or None,
        filter="; ".join(filters) or None,
        is_outside_hdfs=any(table.is_outside_hdfs for table in tables),
        deltas=sum(table.deltas for table in tables),
        unseen=[text for table in tables for text in table.unseen],
        tables=tables,
    )
