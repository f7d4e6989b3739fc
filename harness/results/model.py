"""The model of `result.json`, format 1. Readers ignore the keys that they do not know."""

import statistics
from collections.abc import Callable, Container, Sequence
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AwareDatetime, BaseModel, Field, model_serializer

from harness.results.forecast import Forecast
from harness.results.history import History

FORMAT = 1
DEFAULT_BUILDER = "hive"
USUAL_BUILDERS = (DEFAULT_BUILDER, "trino")  # Hive builds Hive tables, and Trino Iceberg tables
ANSWER_ROWS_KEPT = 500

Answer = Literal["verified", "consistent", "disputed", "mismatch", "failed"]
Count = Annotated[int, Field(ge=0)]


def label(layout: str, builder: str) -> str:
    """Return the name that is unique to a layout within its benchmark run."""
    return layout if builder in USUAL_BUILDERS else f"{layout} by {builder}"


class Dataset(BaseModel):
    name: str
    origin: Literal["files", "generated", "table"]
    kept_format: str | None = Field(
        None, description="The format of files that are used as they are."
    )
    fingerprint: str = Field(description="The SHA-256 of the source's rows or unconverted files.")
    files: Count
    bytes: Count
    rows: Count
    rejected_rows: Count
    files_without_header: list[str] = []
    skipped_files: list[str] = Field([], description="Files whose names do not look like data.")
    table: str | None = Field(None, description="The existing table, if that is the source.")
    filter: str | None = Field(None, description="The condition that selects a part of the table.")
    filter_takes_whole_files: bool = Field(True, description="Needed for a recommendation.")
    definition: str | None = Field(None, description="A digest of a table's definition.")
    is_outside_hdfs: bool = False
    deltas: Count = Field(0, description="The number of delta directories of an ACID table.")
    unseen: list[str] = Field([], description="Notes on what could not be inspected.")
    tables: list["Dataset"] = Field([], description="Each table's figures, if there are several.")


class Environment(BaseModel):
    """The cluster. For an `external` cluster, only its address and Hive version are known."""

    provider: str = Field(description="native, docker, ssh or external.")
    profile: str
    address: str | None = Field(None, description="An external cluster's HiveServer2.")
    metastore: str | None = None
    store: str | None = Field(None, description="An object store: `own`, or its bucket's URL.")
    versions: dict[str, str]
    processor: str | None = None
    workers: int | None = None
    cores: int | None = None
    memory_mb: int | None = None
    yarn_memory_mb: int | None = None
    settings: dict[str, Any] = Field(description="Tuning that differs from Apache's defaults.")
    engine: str | None = Field(None, description="An external cluster's default: tez or mr.")
    refused_settings: list[str] = Field([], description="Settings that the server refused.")
    unknown_settings: list[str] = Field([], description="Settings that this Hive version lacks.")
    has_ranger: bool = False
    creates_transactional: bool = Field(False, description="Whether new tables default to ACID.")
    unseen: list[str] = Field([], description="Notes on what could not be inspected.")


class Run(BaseModel):
    """The benchmark run's options, and how far the run got."""

    started: AwareDatetime
    complete: bool = False
    engines: list[str] = Field(min_length=1)
    rounds: int = Field(description="The number of rounds, or their limit with `stops_early`.")
    stops_early: bool = Field(False, description="Whether timing ends once the choice is clear.")
    seed: int
    timeout_seconds: float
    read_seconds: float = Field(description="The time spent reading and checking the source files.")
    parameters_from_data: list[str] = Field(description="Parameters that the user left unset.")
    commit: str | None = Field(None, description="The git commit of the working directory.")
    other_work: list[str] = Field([], description="Other jobs that ran at the same time.")
    command: str | None = Field(None, description="How to measure the workload again.")
    can_resume: bool = Field(True, description="False for a run of `harness advise`.")
    layouts_not_reached: list[str] = Field([], description="Layouts not built for lack of time.")


class Query(BaseModel):
    name: str
    sql: str
    weight: float = Field(1, gt=0, description="How often it runs, relative to other queries.")
    tables: list[str] = Field([], description="The workload's tables that the query reads.")
    columns: list[str] = []
    rows: Count | None = Field(None, description="The number of rows in a correct answer.")
    unverified: str | None = Field(None, description="Why its answers cannot be verified.")


class DefinitionChange(BaseModel):
    """A difference between the existing table and the table that a layout's script creates."""

    what: str
    before: str
    after: str
    shapes_files: bool = Field(False, description="Whether the change affects the data files.")
    table: str | None = Field(None, description="The table's name, if there are several.")


class LayoutDefinition(BaseModel, extra="allow"):
    """A layout's keys in workload.yaml. Only the keys that were given are stored."""

    format: str | None = None
    codec: str | None = None
    source_mb_per_file: int | None = None
    file_mb: int | None = None
    row_group_mb: int | None = None
    partition_by: list[str] = []
    sort_by: list[str] = []
    bucket_by: list[str] = []
    buckets: int | None = None
    bloom_filters: list[str] = []
    keep_newest: int | None = None

    @model_serializer(mode="wrap")
    def _given_keys(self, dump: Callable[[Self], dict[str, Any]]) -> dict[str, Any]:
        return {key: value for key, value in dump(self).items() if key in self.model_fields_set}


class LayoutTable(BaseModel):
    """How a layout stores one of several tables."""

    name: str
    view: str
    definition: LayoutDefinition
    is_changed: bool = Field(description="Whether it differs from the starting layout's.")
    files: Count
    bytes: Count
    partitions: Count | None = None
    build_seconds: float


class TimedWrite(BaseModel):
    seconds: float = Field(gt=0, allow_inf_nan=False)
    files: Count


class WriteCost(BaseModel):
    """One typical batch of a table, written by Hive as the table is stored and as a layout is."""

    table: str
    partition: str | None = Field(None, description="The partition whose rows are the batch.")
    rows: Count
    before: TimedWrite
    after: TimedWrite
    overwritten_share: float = Field(
        0, description="The part of the table that shares its new partitions with an old one."
    )


class MeasuredLayout(BaseModel):
    name: str
    builder: str
    definition: LayoutDefinition = LayoutDefinition()
    own_format: LayoutDefinition | None = Field(
        None, description="The format and codec that the format `table` stands for."
    )
    ddl: str
    computed_columns: list[str] = Field([], description="Columns that its views compute per row.")
    script: str | None = Field(None, description="SQL that builds the layout as a new table.")
    is_compaction: bool = Field(False, description="Whether the script is Hive's own COMPACT.")
    changes: list[DefinitionChange] = Field([], description="How the script alters the table.")
    rewrites: dict[str, str] = Field({}, description="How to edit each query for this layout.")
    files: Count
    bytes: Count
    rows: Count
    partitions: Count | None = Field(None, description="0 for an unpartitioned layout.")
    cold_bytes: Count = Field(0, description="The part of `bytes` that is in the object store.")
    namenode_objects: Count | None = Field(None, description="Estimated inodes and blocks.")
    build_seconds: float
    reused: bool = Field(False, description="Whether an earlier run built the layout.")
    tables: list[LayoutTable] = Field([], description="Each table, if there are several.")
    writes: list[WriteCost] = Field([], description="Measured only for the recommended layout.")

    @property
    def label(self) -> str:
        return label(self.name, self.builder)

    @property
    def definitions(self) -> list[LayoutDefinition]:
        """How each of the layout's tables is stored."""
        return [table.definition for table in self.tables] or [self.definition]

    @property
    def has_iceberg(self) -> bool:
        return any(each.format == "iceberg" for each in self.definitions)


class TimedRun(BaseModel):
    round: int = Field(description="From 1; 0 for a warm-up.")
    started: AwareDatetime
    seconds: float = Field(gt=0, allow_inf_nan=False)
    bytes_read: Count | None = None
    files_read: Count | None = None
    tasks: Count | None = None
    cpu_ms: Count | None = None
    flags: list[str] = Field([], description="Why the statistics leave out this timed run.")


class Series(BaseModel):
    engine: str
    warmups: list[TimedRun] = []
    samples: list[TimedRun] = []

    @property
    def counted(self) -> list[TimedRun]:
        return [run for run in self.samples if not run.flags]

    @property
    def seconds(self) -> list[float]:
        return [run.seconds for run in self.counted]

    @property
    def rounds(self) -> dict[int, float]:
        return {run.round: run.seconds for run in self.counted}

    def within(self, rounds: Container[int]) -> Self:
        """Return the series limited to these rounds, or all of it if it has none of them."""
        kept = [run for run in self.counted if run.round in rounds]
        return self.model_copy(update={"samples": kept}) if kept else self

    @property
    def open_flags(self) -> list[TimedRun]:
        """The discarded timed runs that have not been repeated."""
        rounds = self.rounds
        return [run for run in self.samples if run.round not in rounds]

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    @property
    def bytes_read(self) -> int | None:
        return self.typical("bytes_read")

    def typical(self, counter: str) -> int | None:
        counts = [x for run in self.counted if (x := getattr(run, counter)) is not None]
        return round(statistics.median(counts)) if counts else None


class Control(Series):
    """The control query: a fixed query that reads no data, and is timed in every round."""

    sql: str = Field("", description="Control queries are comparable only if their SQL is equal.")
    connect_seconds: list[float] = Field([], description="Each connection's time to first answer.")


class Cell(NamedTuple):
    layout: str
    builder: str
    query: str
    engine: str

    @property
    def label(self) -> str:
        return label(self.layout, self.builder)

    def __str__(self) -> str:
        return f"{self.query} on {self.label} ({self.engine})"


class Difference(BaseModel):
    """The first rows in which an answer differs from the reference answer."""

    found: list[list[Any]] = Field(description="Rows that only the answer has.")
    expected: list[list[Any]] = Field(description="Rows that only the reference answer has.")


class Measurement(Series):
    layout: str
    builder: str
    query: str
    plan: str = ""
    partitions_read: Count | None = Field(None, description="Partitions left after pruning.")
    bytes_by_table: dict[str, Count] = Field({}, description="Bytes read per table in the warm-up.")
    answer: Answer
    error: str | None = Field(None, description="Why it is `disputed`, `mismatch` or `failed`.")
    difference: Difference | None = None
    cure: dict[str, str] = Field({}, description="Settings that correct a `mismatch`.")

    @property
    def cell(self) -> Cell:
        return Cell(self.layout, self.builder, self.query, self.engine)

    @property
    def label(self) -> str:
        return self.cell.label

    @property
    def is_right(self) -> bool:
        """Whether the query succeeded, and its answer was not shown to be wrong."""
        return self.answer in ("verified", "consistent", "disputed")

    @property
    def is_timed(self) -> bool:
        """Whether there are usable times. The times of a wrong answer are ignored."""
        return self.is_right and bool(self.seconds)


class Unsupported(BaseModel):
    """A query and layout that an engine cannot run. It is skipped, and is not a failure."""

    layout: str
    query: str
    engine: str
    reason: str

    @staticmethod
    def in_words(cells: Sequence["Unsupported"]) -> list[str]:
        groups = dict.fromkeys((cell.engine, cell.reason) for cell in cells)
        lines = []
        for engine, reason in groups:
            own = [x for x in cells if (x.engine, x.reason) == (engine, reason)]
            queries, layouts = ({getattr(x, key): 0 for x in own} for key in ("query", "layout"))
            which = ", ".join(queries) if len(queries) < 4 else f"{len(queries)} queries"
            lines.append(f"Not supported on {engine}: {which} on {', '.join(layouts)}. {reason}")
        return lines


class Candidate(BaseModel):
    """A layout that `--explore` proposed. Only finalists appear in the measurements."""

    name: str
    table: str | None = Field(None, description="The table it changes, if there are several.")
    definition: dict[str, Any]
    engine: str | None = Field(None, description="The engine of its figures, if not the first one.")
    outcome: Literal["dropped", "out of time", "failed", "screened", "finalist"]
    reason: str
    seconds: dict[str, float] = Field({}, description="Each query's predicted or screened time.")
    bytes_read: dict[str, Count] = {}


class Exploration(BaseModel):
    budget_seconds: float
    seconds: float = Field(description="The time spent choosing and building the candidates.")
    predicted: Count = Field(0, description="How many layouts were predicted; 0 after a screening.")
    candidates: list[Candidate]
    tables_not_reached: list[str] = Field([], description="Tables skipped for lack of time.")


class PredictedValue(BaseModel):
    value: float
    low: float
    high: float


class PredictedLayout(BaseModel):
    name: str
    seconds: PredictedValue = Field(description="The weighted mean query time on the first engine.")
    queries: dict[str, float] = Field({}, description="Each query's time on the first engine.")
    bytes: PredictedValue
    build_seconds: PredictedValue


class Prediction(BaseModel):
    """Predictions for the whole table. The rest of the result was measured on a sample."""

    shares: tuple[float, float] = Field(description="The least and the most that was measured.")
    whole_table: str | None = Field(None, description="The table that only the sample filters.")
    source_bytes: Count
    layouts: list[PredictedLayout]


RECORD_COLUMNS = ["dataset", "origin", *Cell._fields, "answer", *TimedRun.model_fields]


class Result(BaseModel):
    format: Literal[1]
    run: Run
    dataset: Dataset
    environment: Environment
    parameters: dict[str, str]
    queries: list[Query]
    layouts: list[MeasuredLayout]
    controls: list[Control] = []
    measurements: list[Measurement]
    unpruned: list[Measurement] = Field([], description="Repeats with partition pruning off.")
    unsupported: list[Unsupported] = []
    answers: dict[str, list[list[Any]]] = Field(description="Each query's first 500 rows.")
    exploration: Exploration | None = None
    prediction: Prediction | None = None
    forecast: Forecast | None = Field(None, description="What was predicted before any build.")
    history: History | None = Field(None, description="What the workload's query log showed.")

    @property
    def base(self) -> str:
        """The starting layout, with which the other layouts are compared."""
        return "current" if self.dataset.table or self.dataset.kept_format else "text"

    def control(self, engine: str) -> Control | None:
        return next((control for control in self.controls if control.engine == engine), None)

    def is_from_metadata(self, cell: Measurement) -> bool:
        """Tell whether Iceberg's row counts and column bounds answered the query without a scan."""
        has_iceberg = any(x.label == cell.label and x.has_iceberg for x in self.layouts)
        return has_iceberg and cell.bytes_read == 0

    def query(self, name: str) -> Query:
        return next(query for query in self.queries if query.name == name)

    def records(self, *, with_untimed: bool = False) -> list[dict[str, object]]:
        """Return a row per timed run, and with `with_untimed` a row per measurement without any."""
        records, source = [], {"dataset": self.dataset.name, "origin": self.dataset.origin}
        for each in self.measurements:
            row = dict.fromkeys(RECORD_COLUMNS) | source | each.cell._asdict()
            runs = [x.model_dump(mode="json") | {"flags": " ".join(x.flags)} for x in each.samples]
            records += [row | {"answer": each.answer} | x for x in runs or [{}] * with_untimed]
        return records
