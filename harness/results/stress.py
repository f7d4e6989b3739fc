"""The model of `stress.json`, format 1."""

from typing import Literal

from pydantic import AwareDatetime, BaseModel

from harness.results.model import Answer, Dataset, Environment

FILE_NAME = "stress.json"


class Request(BaseModel):
    query: str
    seconds: float
    answer: Answer
    error: str | None = None


class Stage(BaseModel):
    """The queries of a fixed number of concurrent users on one layout."""

    layout: str
    users: int
    seconds: float  # until the last query that began in time had ended
    warmups: list[Request]
    requests: list[Request]

    @property
    def errors(self) -> list[Request]:
        return [request for request in (*self.warmups, *self.requests) if request.error]


class StressResult(BaseModel):
    format: Literal[1]
    kind: Literal["stress"] = "stress"
    started: AwareDatetime
    engine: str = "tez"
    dataset: Dataset
    environment: Environment
    parameters: dict[str, str]
    duration_seconds: float
    tasks_per_user: int | None  # no limit on a cluster whose size is unknown
    connect_seconds: list[float] = []  # each connection's time to its first answer
    stages: list[Stage] = []
    other_work: list[str] = []  # other jobs that ran at the same time
