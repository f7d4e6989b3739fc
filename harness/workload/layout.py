"""A layout as data: how each table of a workload is stored."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from harness.documents import Strict
from harness.workload.columns import Name
from harness.workload.keys import PERIODS, Key, KeyText

Format = Literal["text", "sequencefile", "orc", "parquet", "iceberg", "table"]
Codec = Literal["none", "snappy", "zlib", "gzip", "zstd", "lz4"]

# The default comes first. Hadoop's own zstd and LZ4 need libraries that the stack lacks.
CODECS: dict[Format, list[Codec]] = {
    "text": ["none", "snappy", "zlib", "gzip"],
    "sequencefile": ["none", "snappy", "zlib"],
    "orc": ["zlib", "none", "snappy", "zstd", "lz4"],
    "parquet": ["snappy", "none", "gzip", "zstd", "lz4"],
    "iceberg": ["zstd", "none", "snappy", "gzip"],
    "table": ["none"],
}

NOT_FOR_ICEBERG = {
    "source_mb_per_file": "Use `file_mb`, the size of the largest file",
    "bucket_by": "Put `bucket(COLUMN, N)` into `partition_by`",
    "partitioning": "Remove that key",
    "keep_newest": "Remove that key",
}


class Storage(Strict):
    """How one table is stored."""

    format: Format  # `table` keeps the format, SerDe and codec of the user's table
    codec: Codec | None = None
    # Megabytes of source data per output file. Only the starting layout has none.
    source_mb_per_file: int | None = Field(None, gt=0)
    file_mb: int | None = Field(None, gt=0)  # for Iceberg only: the size of the largest file
    # The size of Parquet's row groups, or of ORC's stripes. A filter skips only whole ones.
    row_group_mb: int | None = Field(None, gt=0, le=1024)
    partition_by: list[KeyText] = []
    # `static` fills each partition by a statement that names its key.
    partitioning: Literal["dynamic", "static"] = "dynamic"
    sort_by: list[Name] = []
    descending: list[Name] = []  # the columns of `sort_by` that sort in descending order
    bucket_by: list[Name] = []
    buckets: int | None = Field(None, gt=0, le=100_000)
    bloom_filters: list[Name] = []
    keep_newest: int | None = Field(None, ge=0)  # the other partitions go to the object store

    @property
    def is_columnar(self) -> bool:
        return self.format in ("orc", "parquet", "iceberg")

    @property
    def is_iceberg(self) -> bool:
        return self.format == "iceberg"

    @property
    def keyed_columns(self) -> list[str]:
        """Return the columns that partitioning needs in the table, even if they are derived."""
        return [key.column for key in self.keys] if self.is_iceberg else self.partition_by

    @property
    def folder_columns(self) -> list[str]:
        """Return the columns whose values are only in the folders' names."""
        return [] if self.is_iceberg else self.partition_by

    @property
    def compression(self) -> Codec:
        return self.codec or CODECS[self.format][0]

    @property
    def keys(self) -> list[Key]:
        return [Key.parse(each) for each in self.partition_by]

    @property
    def arranged_by(self) -> list[str]:
        """Return the columns that arrange the rows inside the files, and so must be stored."""
        return [*self.sort_by, *self.bucket_by, *self.bloom_filters]

    @property
    def choices(self) -> dict[str, object]:
        """Return the settings that differ from the defaults, as `workload.yaml` has them."""
        return self.model_dump(exclude_defaults=True, exclude={"on_request", "adds_queries"})

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if self.format == "table" and self.codec:
            raise ValueError("the format `table` keeps the table's codec. Name a file format")
        if self.compression not in (codecs := CODECS[self.format]):
            raise ValueError(f"{self.format} takes the codecs {', '.join(codecs)}")
        if self.is_iceberg and (refused := [x for x in NOT_FOR_ICEBERG if x in self.choices]):
            raise ValueError(f"iceberg has no `{refused[0]}`. {NOT_FOR_ICEBERG[refused[0]]}")
        if self.is_iceberg and len({key.column for key in self.keys}) < len(self.keys):
            raise ValueError("iceberg takes one partition key of each column")
        if not self.is_iceberg and self.file_mb:
            raise ValueError("only iceberg has `file_mb`. Use `source_mb_per_file`")
        if not self.is_iceberg and {key.period for key in self.keys} - {None, *PERIODS}:
            raise ValueError("only iceberg is partitioned by day(), hour(), bucket() or truncate()")
        if self.partitioning == "static" and not self.partition_by:
            raise ValueError("static partitions need `partition_by`")
        if self.partitioning == "static" and any(key.period for key in self.keys):
            raise ValueError("a static partition key must be a column, not its month or year")
        if set(self.descending) - set(self.sort_by):
            raise ValueError("each column of `descending` must also be in `sort_by`")
        if self.keep_newest is not None and not self.partition_by:
            raise ValueError("`keep_newest` needs `partition_by`")
        if bool(self.bucket_by) != bool(self.buckets):
            raise ValueError("`bucket_by` and `buckets` must be given together")
        if self.bloom_filters and self.format != "orc":
            raise ValueError("only orc has `bloom_filters`")
        if self.row_group_mb and self.format not in ("orc", "parquet"):
            raise ValueError("only orc and parquet have `row_group_mb`")
        for columns in (self.partition_by, self.sort_by, self.bucket_by):
            if len(set(columns)) < len(columns):
                raise ValueError(f"a column is listed twice in {columns}")
        return self


class Layout(Storage):
    """A layout's own settings apply to each table that `tables` does not name."""

    tables: dict[Name, Storage] = {}
    on_request: bool = False
    adds_queries: list[str] = []  # these queries run only with this layout, or when named

    def storage(self, table: str) -> Storage:
        own = {key: getattr(self, key) for key in Storage.model_fields}
        return self.tables.get(table) or Storage(**own)

    @model_validator(mode="before")
    @classmethod
    def _complete_tables(cls, given: Any) -> Any:
        """Give each table that names no format the layout's format, codec and file size."""
        if not (isinstance(given, dict) and isinstance(tables := given.get("tables"), dict)):
            return given
        inherited = ("format", "codec", "source_mb_per_file", "file_mb", "row_group_mb")
        shared = {key: given[key] for key in inherited if key in given}
        tables = {name: {} if own is None else own for name, own in tables.items()}
        return given | {
            "tables": {
                name: shared | own if isinstance(own, dict) and "format" not in own else own
                for name, own in tables.items()
            }
        }
