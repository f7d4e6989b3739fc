"""The first steps of `load`, `bench` and `stress`: read the sources, then build the layouts."""

import math
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import reduce
from importlib.metadata import version
from itertools import product
from pathlib import Path

from harness import paths, progress
from harness.cluster.workspace import Workspace
from harness.engines.base import Engine
from harness.errors import InputError
from harness.layouts.base import Builder, FormatBuilder
from harness.layouts.layouts import BuiltLayout, Layouts
from harness.layouts.store import Formats, Store
from harness.measure import questions, support
from harness.measure.questions import Question
from harness.predict.costs import CostModel
from harness.predict.inputs import Inputs
from harness.results.model import Environment, Unsupported
from harness.run.estimate import run_seconds
from harness.sources.base import ReadOptions, Source, SourceTable, combined
from harness.verify.reference import Reference
from harness.workload.catalog import QueryFile, needed_parameters
from harness.workload.layout import Layout
from harness.workload.schema import Definition

REJECTS_FILE = "rejects.csv"
LARGE_BYTES = 10**9


@dataclass(frozen=True)
class LoadedJob(Inputs):
    """A job whose layouts are built and can be queried."""

    environment: Environment
    built: list[BuiltLayout]
    layouts: Layouts  # builds further layouts
    settings: Mapping[str, object]  # Hive needs these to read the sources
    unsupported: list[Unsupported]

    def unsupported_of(
        self, layouts: Sequence[BuiltLayout], engines: Sequence[Engine]
    ) -> list[Unsupported]:
        named = {layout.name: layout.definition for layout in layouts}
        return support.unsupported(engines, self.questions, named, self.workload, self.tables)


@dataclass(frozen=True)
class Job:
    workload: Definition
    layouts: Mapping[str, Layout]
    queries: list[QueryFile]
    parameters: Mapping[str, str]  # the values that the user set
    max_rejects: float
    sources: list[Source]
    workspace: Workspace
    formats: Formats
    builders: list[Builder]  # the first builds all layouts; the others add their own copies
    check: Callable[[], None]  # raises an error if the cluster cannot run the job
    engines: list[Engine] = field(default_factory=list)
    by_format: Mapping[str, FormatBuilder] = field(default_factory=dict)

    def set_up(self, out: Path, runs: int = 0, build_until: float = math.inf) -> LoadedJob:
        with self.read(out) as inputs:
            return self.build(inputs, runs, build_until)

    @contextmanager
    def read(self, out: Path) -> Iterator[Inputs]:
        """Read the sources and compute the reference answers, without building any layout.

        Rejected rows are written to the folder `out`. The caller holds the cluster's lock, and
        must call `build`, if at all, inside this context, which keeps the files to be uploaded.
        """
        needed = needed_parameters(self.workload, self.queries)
        self.check()
        with _read_options(out / REJECTS_FILE, self.max_rejects) as options, ExitStack() as stack:
            are_files = not any(table.table for table in self.workload.tables)
            with self.workspace.starting() if are_files else nullcontext():
                read = [source.read(options) for source in self.sources]
                for table in read:
                    self.workspace.use(table.settings)
                merged = reduce(lambda x, y: x.merged(y), (table.reference for table in read))
                reference = stack.enter_context(closing(merged))
                values = parameter_values(self.workload, needed, self.parameters, reference)
                asked = questions.ask(self.queries, values, self.workload, reference)
            questions.require_compiled(asked, self.workload, reference, self.workspace)
            yield Inputs(
                workload=self.workload,
                tables={x.definition.name: replace(x, reference=reference) for x in read},
                dataset=combined(self.workload.name, [x.dataset for x in read]),
                parameters=values,
                parameters_from_data=[x for x in needed if x not in self.parameters],
                questions=asked,
            )

    def build(self, inputs: Inputs, runs: int = 0, build_until: float = math.inf) -> LoadedJob:
        """Build the layouts. Once the time `build_until` has passed, only the first two are built.

        `runs` is how often each query will run on each layout, for the estimate of the time.
        """
        tables, workspace = inputs.tables, self.workspace
        left_out = self._unsupported(inputs.questions, tables)
        self._announce_size(tables.values())
        self._announce_time(inputs, runs)
        stores = {x: Store(self.workload, tables[x], workspace, self.formats) for x in tables}
        layouts = Layouts(self.workload, stores, self.by_format)
        for name, layout in self.layouts.items():
            layouts.define(name, layout)
        built = [
            layouts.build(name, builder)
            for at, (name, layout) in enumerate(self.layouts.items())
            if at < 2 or time.monotonic() < build_until
            for builder in self.builders_of(layout)
        ]
        environment = workspace.environment.model_copy(deep=True)
        environment.settings |= workspace.needed_settings
        environment.versions |= {name: version(name) for name in ("harness", "duckdb")}
        return LoadedJob(
            **vars(inputs),
            environment=environment,
            built=built,
            layouts=layouts,
            settings=workspace.needed_settings,
            unsupported=left_out,
        )

    def builders_of(self, layout: Layout) -> list[Builder]:
        first, *others = self.builders
        stored = ((self.workload.storage(layout, x.name), x.start) for x in self.workload.tables)
        changed = [storage for storage, start in stored if storage != start]
        return [first, *(x for x in others if changed and all(map(x.can_build, changed)))]

    def _unsupported(
        self, asked: list[Question], tables: dict[str, SourceTable]
    ) -> list[Unsupported]:
        for (name, layout), table in product(self.layouts.items(), tables.values()):
            storage = self.workload.storage(layout, table.definition.name)
            builder = self.by_format.get(storage.format)
            if builder and (reason := builder.cannot_start_from(table)):
                raise InputError(
                    f"The layout {name} cannot be built by {builder.name} from "
                    f"{self.workload.base}. {reason} Leave the layout out, or start from ORC or "
                    "Parquet."
                )
        found = support.unsupported(self.engines, asked, self.layouts, self.workload, tables)
        support.announce(found, len(self.engines) * len(asked) * len(self.layouts))
        return found

    def _announce_size(self, tables: Iterable[SourceTable]) -> None:
        """Report the space that the layouts need, taking each copy to be as large as its source."""
        size, layouts = 0, self.layouts.values()
        for table in tables:
            own = table.definition
            stored = [own.start, *(self.workload.storage(x, own.name) for x in layouts)]
            copies = len({each.model_dump_json() for each in stored}) - bool(own.table)
            size += copies * table.dataset.bytes
        if size > LARGE_BYTES:
            progress.say(
                f"The layouts will take about {size / 10**9:,.1f} GB on the cluster, before "
                "replication, and less where they compress better than the source."
            )

    def _announce_time(self, inputs: Inputs, runs: int) -> None:
        if runs and (cores := self.workspace.environment.cores):
            layouts, model = self.layouts.values(), CostModel(cores=cores)
            seconds = run_seconds(inputs, layouts, runs, len(self.engines), model)
            minutes = max(1, round(seconds / 60))
            progress.say(f"Building and measuring will take roughly {minutes:,} min on Tez.")


def parameter_values(
    workload: Definition, needed: Sequence[str], given: Mapping[str, str], reference: Reference
) -> dict[str, str]:
    """Return the values that the user set, and compute the others from the data."""

    def default(parameter: str) -> str:
        row = reference.row(workload.parameters[parameter].default, f"the default of {parameter}")
        if not row or row[0] is None:
            raise InputError(f"The data gives no value for {parameter}. Set it with --param.")
        return str(row[0])

    return {name: given[name] if name in given else default(name) for name in needed}


@contextmanager
def _read_options(rejects_file: Path, max_rejects: float) -> Iterator[ReadOptions]:
    scratch = paths.home() / paths.SPOOL  # the cluster's lock keeps other commands out
    shutil.rmtree(scratch, ignore_errors=True)  # left by a run that was killed
    scratch.mkdir(mode=0o700)
    rejects_file.unlink(missing_ok=True)  # it may be left from an earlier run
    try:
        yield ReadOptions(scratch, rejects_file, max_rejects)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
