"""`forecast.json`, which `harness advise` writes: a forecast, and what was measured after it."""

import json
from pathlib import Path

from pydantic import BaseModel, Field

from harness.documents import read_text, validated
from harness.errors import InputError
from harness.results.forecast import Forecast
from harness.results.model import Answer, MeasuredLayout, Result
from harness.results.prediction import recommend

FILE_NAME = "forecast.json"


class QueryFigures(BaseModel):
    answer: Answer
    bytes_read: int | None
    files_read: int | None
    seconds: float | None = Field(description="The median, if the answer was not wrong.")


class LayoutFigures(BaseModel):
    bytes: int
    files: int
    build_seconds: float
    queries: dict[str, QueryFigures]


class MeasuredFigures(BaseModel):
    recommended: str | None = Field(description="The last word, if the timed runs could tell.")
    layouts: dict[str, LayoutFigures]


class SavedForecast(Forecast):
    is_prediction_only: bool = Field(False, description="Whether --predict-only was given.")
    command: str | None = Field(None, description="How to measure the same workload.")
    measured: MeasuredFigures | None = None

    @property
    def how_to_measure(self) -> str:
        if self.command:
            return f"To build and measure the layout, run `{self.command}`."
        return "To build and measure the layout, repeat `harness advise` without --predict-only."

    @property
    def why_no_result(self) -> str:
        if self.recommended == self.base:
            return f"Its advice is to leave the data as it is, so nothing was built. {self.reason}"
        return f"It holds only a prediction, and no answer was checked. {self.how_to_measure}"


def figures(result: Result) -> MeasuredFigures:
    """Summarize a result on its first engine, with the keys that a forecast has."""
    choice = recommend(result)
    return MeasuredFigures(
        recommended=choice.chosen.layout.name if choice and choice.can_tell else None,
        layouts={each.label: _figures_of(each, result) for each in result.layouts},
    )


def _figures_of(layout: MeasuredLayout, result: Result) -> LayoutFigures:
    queries = {
        cell.query: QueryFigures(
            answer=cell.answer,
            bytes_read=cell.bytes_read,
            files_read=cell.typical("files_read"),
            seconds=cell.median if cell.is_timed else None,
        )
        for cell in result.measurements
        if (cell.label, cell.engine) == (layout.label, result.run.engines[0])
    }
    return LayoutFigures(
        bytes=layout.bytes, files=layout.files, build_seconds=layout.build_seconds, queries=queries
    )


def unmeasured(path: Path) -> SavedForecast | None:
    """Return the forecast at `path`, a run's folder or the file, if no measurement followed it."""
    file = path / FILE_NAME if path.is_dir() else path
    if file.name != FILE_NAME or not file.is_file() or file.with_name("result.json").exists():
        return None
    try:
        found = validated(json.loads(read_text(file)), SavedForecast, file)
    except ValueError as error:
        raise InputError(
            f"{file} is cut short or is not JSON ({error}). Run `harness advise` again."
        ) from None
    return None if found.measured else found
