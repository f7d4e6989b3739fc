"""`result.json`, format 1. A reader ignores keys that it does not know."""

import statistics
from collections.abc import Callable, Container, Sequence
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AwareDatetime, BaseModel, Field, model_serializer

FORMAT = 1
DEFAULT_BUILDER = "hive"
USUAL_BUILDERS = (DEFAULT_BUILDER, "trino")  # of Hive's tables, and of Iceberg's
ANSWER_ROWS_KEPT = 500

Answer = Literal["verified", "consistent", "disputed", "mismatch", "failed"]
Count = Annotated[int, Field(ge=0)]


def label(layout: str, builder: str) -> str:
    """What tells a layout from the others of its run."""
    return layout if builder in USUAL_BUILDERS else f"{layout} by {builder}"


class Dataset(BaseModel):
    name: str
    origin: Literal["files", "generated", "table"]
    kept_format: str | None = Field(None, description="Of files that are measured as they are.")
    fingerprint: str = Field(description="SHA-256 over the source's rows, or its kept files.")
    files: Count
    bytes: Count
    rows: Count
    rejected_rows: Count
    files_without_header: list[str] = []
    skipped_files: list[str] = Field([], description="Files whose names do not look like data.")
    table: str | None = Field(None, description="The user's own, where that is the source.")
    filter: str | None = Field(None, description="What took a part of that table.")
    filter_takes_whole_files: bool = Field(True, description="If not, no advice is given.")
    definition: str | None = Field(None, description="A digest of a table's definition.")
    is_outside_hdfs: bool = False
    deltas: Count = Field(0, description="Of a transactional table.")
    unseen: list[str] = Field([], description="What could not be seen of a table's files.")
    tables: list["Dataset"] = Field([], description="Each table's figures, if there are several.")


class Environment(BaseModel):
    """Of an `external` cluster only the address and Hive's version are known."""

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
    engine: str | None = Field(None, description="An external cluster's own: tez or mr.")
    refused_settings: list[str] = Field([], description="The run went on without them.")
    unknown_settings: list[str] = Field([], description="That version of Hive lacks them.")
    has_ranger: bool = False
    creates_transactional: bool = Field(False, description="By a plain CREATE TABLE.")
    unseen: list[str] = Field([], description="What the harness could not see of the cluster.")


class Run(BaseModel):
    """What was asked for, and how far it got."""

    started: AwareDatetime
    complete: bool = False
    engines: list[str] = Field(min_length=1)
    rounds: int = Field(description="The most, if the run stops early.")
    stops_early: bool = Field(False, description="Whether only an open choice gets more rounds.")
    seed: int
    timeout_seconds: float
    read_seconds: float = Field(description="Reading and checking the source files.")
    parameters_from_data: list[str] = Field(description="Parameters that the user left unset.")
    commit: str | None = Field(None, description="Of the git checkout that the command ran in.")
    other_work: list[str] = Field([], description="What else ran on the cluster meanwhile.")
    layouts_not_reached: list[str] = Field([], description="The time limit left them unbuilt.")


class Query(BaseModel):
    name: str
    sql: str
    weight: float = Field(1, gt=0, description="How often it runs, beside the other queries.")
    tables: list[str] = Field([], description="Those of the workload that it reads.")
    columns: list[str] = []
    rows: Count | None = Field(None, description="The whole answer's length, once one was right.")
    unverified: str | None = Field(None, description="What keeps its answers from `verified`.")


class DefinitionChange(BaseModel):
    """One way in which the table that a layout's script makes differs from the user's."""

    what: str
    before: str
    after: str
    shapes_files: bool = Field(False, description="Whether it is a part of what was measured.")
    table: str | None = Field(None, description="Which of several tables it is about.")


class LayoutDefinition(BaseModel, extra="allow"):
    """A layout's keys in workload.yaml. Only the keys that were given are stored."""

    format: str | None = None
    codec: str | None = None
    source_mb_per_file: int | None = None
    file_mb: int | None = None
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


class MeasuredLayout(BaseModel):
    name: str
    builder: str
    definition: LayoutDefinition = LayoutDefinition()
    ddl: str
    computed_columns: list[str] = Field([], description="Columns that its views compute per row.")
    script: str | None = Field(None, description="SQL that builds it beside the original.")
    is_compaction: bool = Field(False, description="Whether the script is Hive's own COMPACT.")
    changes: list[DefinitionChange] = Field(
        [], description="What the script changes, of a user's table."
    )
    rewrites: dict[str, str] = Field({}, description="What queries must say to gain from it.")
    files: Count
    bytes: Count
    rows: Count
    partitions: Count | None = Field(None, description="0 for a layout without any.")
    cold_bytes: Count = Field(0, description="How much of `bytes` lies in the object store.")
    namenode_objects: Count | None = Field(None, description="Folders, files and blocks, about.")
    build_seconds: float
    reused: bool = Field(False, description="Whether an earlier run built it, in `build_seconds`.")
    tables: list[LayoutTable] = Field([], description="If there are several.")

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
    flags: list[str] = Field([], description="Why this sample is left out of the statistics.")


class Series(BaseModel):
    engine: str
    warmups: list[TimedRun] = []
    samples: list[TimedRun] = []

    @property
    def counted(self) -> list[TimedRun]:
        return [sample for sample in self.samples if not sample.flags]

    @property
    def seconds(self) -> list[float]:
        return [sample.seconds for sample in self.counted]

    @property
    def rounds(self) -> dict[int, float]:
        return {sample.round: sample.seconds for sample in self.counted}

    def within(self, rounds: Container[int]) -> Self:
        """Return the series with only those rounds, or whole if it has none of them."""
        kept = [sample for sample in self.counted if sample.round in rounds]
        return self.model_copy(update={"samples": kept}) if kept else self

    @property
    def open_flags(self) -> list[TimedRun]:
        """The flagged samples that were not taken again."""
        rounds = self.rounds
        return [sample for sample in self.samples if sample.round not in rounds]

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    @property
    def bytes_read(self) -> int | None:
        return self.typical("bytes_read")

    def typical(self, counter: str) -> int | None:
        counts = [x for sample in self.counted if (x := getattr(sample, counter)) is not None]
        return round(statistics.median(counts)) if counts else None


class Control(Series):
    """A fixed query that reads no data, timed in every round."""

    sql: str = Field("", description="Two runs' controls show a drift only if this is the same.")
    connect_seconds: list[float] = Field([], description="Each connection, up to its first answer.")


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
    """The first rows in which an answer and its reference differ."""

    found: list[list[Any]] = Field(description="Rows that only the answer has.")
    expected: list[list[Any]] = Field(description="Rows that only the reference has.")


class Measurement(Series):
    layout: str
    builder: str
    query: str
    plan: str = ""
    partitions_read: Count | None = Field(None, description="Those that the plan does not prune.")
    bytes_by_table: dict[str, Count] = Field(
        {}, description="What the warm-up read of each of several tables, if the engine tells."
    )
    answer: Answer
    error: str | None = Field(None, description="Why it is `disputed`, `mismatch` or `failed`.")
    difference: Difference | None = None
    cure: dict[str, str] = Field({}, description="Settings under which a `mismatch` is right.")

    @property
    def cell(self) -> Cell:
        return Cell(self.layout, self.builder, self.query, self.engine)

    @property
    def label(self) -> str:
        return self.cell.label

    @property
    def is_right(self) -> bool:
        """Or at least not shown to be wrong."""
        return self.answer in ("verified", "consistent", "disputed")

    @property
    def is_timed(self) -> bool:
        """The times of a wrong answer count for nothing."""
        return self.is_right and bool(self.seconds)


class Unsupported(BaseModel):
    """A cell that was left out before the run. It is no failure."""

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
    table: str | None = Field(None, description="The one of several tables that it changes.")
    definition: dict[str, Any]
    engine: str | None = Field(None, description="That screened it, if not the run's first.")
    outcome: Literal["dropped", "out of time", "failed", "screened", "finalist"]
    reason: str
    seconds: dict[str, float] = Field({}, description="Each query's median in the screening.")
    bytes_read: dict[str, Count] = {}


class Exploration(BaseModel):
    budget_seconds: float
    seconds: float = Field(description="Building and screening the candidates.")
    candidates: list[Candidate]
    tables_not_reached: list[str] = Field([], description="The budget ended before their turn.")


class PredictedValue(BaseModel):
    value: float
    low: float
    high: float


class PredictedLayout(BaseModel):
    name: str
    seconds: PredictedValue = Field(description="A query's weighted mean, on the first engine.")
    bytes: PredictedValue
    build_seconds: PredictedValue


class Prediction(BaseModel):
    """For the whole table, where the rest of the result is of a sample."""

    shares: tuple[float, float] = Field(description="Of the smaller sample, and of this one.")
    source_bytes: Count
    layouts: list[PredictedLayout]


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
    unpruned: list[Measurement] = Field(
        [], description="Cells timed again with pruning held off, to tell what pruning saves."
    )
    unsupported: list[Unsupported] = []
    answers: dict[str, list[list[Any]]] = Field(description="Each query's first 500 rows.")
    exploration: Exploration | None = None
    prediction: Prediction | None = None

    @property
    def base(self) -> str:
        """The layout that the others are compared with."""
        return "current" if self.dataset.table or self.dataset.kept_format else "text"

    def control(self, engine: str) -> Control | None:
        return next((control for control in self.controls if control.engine == engine), None)

    def is_from_metadata(self, cell: Measurement) -> bool:
        """Iceberg keeps each file's count and ranges, so some queries read no data."""
        has_iceberg = any(x.label == cell.label and x.has_iceberg for x in self.layouts)
        return has_iceberg and cell.bytes_read == 0

    def query(self, name: str) -> Query:
        return next(query for query in self.queries if query.name == name)
