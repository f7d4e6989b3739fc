"""What `bench` and `stress` both do before they time anything."""

from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from harness.cluster import Cluster, External
from harness.ingest.dataset import Source
from harness.layouts import pig, store
from harness.measure import candidates, preflight, questions
from harness.measure.exploration import Explorer
from harness.measure.questions import Question
from harness.results.model import Dataset, Environment, Layout
from harness.workload import parameters
from harness.workload.catalog import QueryFile


@dataclass(frozen=True)
class Ready:
    cluster: Cluster
    dataset: Dataset
    read_seconds: float
    parameters: dict[str, str]
    parameters_from_data: list[str]
    questions: list[Question]
    layouts: list[Layout]

    @property
    def environment(self) -> Environment:
        environment = self.cluster.environment.model_copy(deep=True)
        environment.versions |= {name: version(name) for name in ("harness", "duckdb")}
        return environment


@dataclass(frozen=True)
class Job:
    source: Source
    max_rejects: float
    layouts: list[str]
    queries: list[QueryFile]
    parameters: dict[str, str]
    external: External | None
    by_pig: list[str]

    @classmethod
    def chosen(
        cls,
        source: Source,
        max_rejects: float,
        layouts: list[str] | None,
        queries: list[str] | None,
        assignments: list[str] | None,
        external: External | None,
        builder: str = "hive",
    ) -> "Job":
        """Refuses a name that the workload does not have."""
        workload = source.workload
        values = parameters.given(workload.definition, assignments or [])
        wanted = workload.layouts(layouts)
        by_pig = (
            pig.buildable(wanted, external, not workload.definition.table)
            if builder == "pig"
            else []
        )
        asked = workload.queries(queries)
        return cls(source, max_rejects, list(wanted), asked, values, external, by_pig)

    def set_up(self, folder: Path, explorer: Explorer | None = None) -> Ready:
        """Read the source, work out the answers and load. The caller holds the cluster's lock."""
        names = parameters.needed(self.source.workload.definition, self.queries)
        with store.prepare(self.source, folder, self.max_rejects, self.external) as prepared:
            unset = [name for name in names if name not in self.parameters]
            values = self.parameters | {name: prepared.reference.default(name) for name in unset}
            asked = questions.ask(self.queries, values, prepared.reference)
            known = self.source.workload.layouts(self.layouts)
            cluster = store.cluster_for(known.values(), self.external)
            preflight.check(asked, prepared.definition, cluster)
            with store.opened(cluster, prepared) as stored:
                layouts = stored.load(self.layouts, self.by_pig)
                if explorer:
                    queries = {question.name: question.sql for question in asked}
                    proposed = candidates.propose(prepared, queries, known, stored.original)
                    explorer.build(proposed, stored)
        used = {name: values[name] for name in names}
        return Ready(cluster, prepared.dataset, prepared.read_seconds, used, unset, asked, layouts)
