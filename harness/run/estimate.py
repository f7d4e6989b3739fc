"""Estimates how long a benchmark run will take, from its tables' sizes alone."""

import math
from collections.abc import Collection

from harness.measure.schedule import CONTROL_WARM_UPS
from harness.predict.costs import COLUMNAR, CONTROL_SECONDS, CostModel
from harness.predict.inputs import Inputs
from harness.sources.base import SourceTable
from harness.workload.layout import Layout, Storage

SESSION_SECONDS = 15  # until the first answer of a new Tez session
CHECKING = 1.5  # a build with its row check and its publishing, relative to the build alone
UPLOADING = 2  # relative to a scan of as many bytes and files of text
TEXT_PER_COLUMNAR_BYTE = 6


def run_seconds(
    inputs: Inputs, layouts: Collection[Layout], runs: int, engines: int, model: CostModel
) -> float:
    """Estimate a run that builds each layout anew, and runs each query `runs` times on it."""
    building, a_round = {}, 0.0
    for layout in layouts:
        for name, table in inputs.tables.items():
            storage = inputs.workload.storage(layout, name)
            build, scan = _build_and_scan(table, storage, model)
            building[name, storage.model_dump_json()] = build  # layouts share equal copies
            a_round += scan * sum(name in each.tables for each in inputs.questions)
    timing = runs * a_round + (runs + CONTROL_WARM_UPS) * CONTROL_SECONDS
    return (
        SESSION_SECONDS + CHECKING * sum(building.values()) + engines * (SESSION_SECONDS + timing)
    )


def _build_and_scan(table: SourceTable, storage: Storage, model: CostModel) -> tuple[float, float]:
    own, dataset = table.original.format if table.original else "text", table.dataset
    text = dataset.bytes * (TEXT_PER_COLUMNAR_BYTE if own in COLUMNAR else 1)
    format = own if storage.format == "table" else storage.format
    size = text / TEXT_PER_COLUMNAR_BYTE if format in COLUMNAR else text
    each = storage.source_mb_per_file
    files = math.ceil(dataset.bytes / (each * 2**20)) if each else dataset.files
    scan = model.scan_seconds(format, size, files)
    if storage != table.definition.start:
        return model.build_seconds(text, files, bool(storage.sort_by), writers=files), scan
    upload = UPLOADING * model.scan_seconds("text", dataset.bytes, dataset.files)
    return 0 if table.definition.table else upload, scan
