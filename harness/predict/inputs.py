"""What is known of a workload after its sources were read, and before any layout is built."""

from dataclasses import dataclass

from harness.measure.questions import Question
from harness.results.model import Dataset
from harness.sources.base import SourceTable
from harness.workload.schema import Definition


@dataclass(frozen=True)
class Inputs:
    workload: Definition
    tables: dict[str, SourceTable]
    dataset: Dataset
    parameters: dict[str, str]
    parameters_from_data: list[str]
    questions: list[Question]

    @property
    def costliest_tables(self) -> list[str]:
        """The tables in descending order of size times the weight of the queries that read them."""

        def cost(table: str) -> float:
            weights = (each.weight for each in self.questions if table in each.tables)
            return self.tables[table].dataset.bytes * sum(weights)

        return sorted(self.tables, key=cost, reverse=True)
