"""What was predicted for layouts that were not built. `harness advise --json` prints it."""

from typing import Any, Literal

from pydantic import BaseModel, Field

Effect = Literal["partitions", "buckets", "row groups", "bloom filters", "nothing"]


class QueryForecast(BaseModel):
    bytes_read: int
    files_read: int
    seconds: float


class LayoutForecast(BaseModel):
    name: str
    definition: dict[str, Any] = Field(description="The layout's keys in workload.yaml.")
    is_own: bool = Field(description="Whether the workload lists the layout.")
    bytes: int
    files: int
    partitions: int
    build_seconds: float
    seconds: float = Field(description="The weighted mean of the queries' times.")
    cost: float = Field(description="`seconds`, plus each query's part of writing and storage.")
    queries: dict[str, QueryForecast]


class FilterFinding(BaseModel):
    """What one condition of a query lets the engine skip in one layout."""

    query: str
    table: str = Field(description="Empty, if the condition reaches the scan of no table.")
    layout: str
    condition: str
    effect: Effect
    reason: str
    rewrite: str | None = Field(None, description="The same condition, in a form that skips more.")
    rewritten_query: str | None = None
    checked_on: Literal["sample", "all rows"] | None = Field(
        None, description="Where the rewrite gave the same answer."
    )


class Forecast(BaseModel):
    format: Literal[1] = 1
    workload: str
    engine: str
    base: str = Field(description="The name of the starting layout.")
    is_calibrated: bool = Field(description="Whether the times are scaled to a cluster's probes.")
    shares: dict[str, float] = Field(description="The share of each table's rows that was sampled.")
    weights: dict[str, float]
    parameters: dict[str, str] = {}
    recommended: str = Field(description="The starting layout, if no change is worth its cost.")
    rival: str | None = Field(None, description="A different layout that is predicted to be close.")
    reason: str
    candidates: list[LayoutForecast] = Field(description="The best first.")
    filters: list[FilterFinding] = []

    def candidate(self, name: str) -> LayoutForecast:
        return next(each for each in self.candidates if each.name == name)
