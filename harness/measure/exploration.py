"""Spending a time budget on candidate layouts: half on building, the rest on screening.

The screening only chooses the finalists. Its samples would flatter whichever was lucky, so the
finalists are measured again, and nothing but those fresh samples names a winner.
"""

import time

from harness import progress
from harness.clients.hive import Hive
from harness.cluster import Cluster
from harness.errors import FindingError
from harness.layouts import workspace
from harness.layouts.partitions import UnfitKeyError
from harness.layouts.store import Store
from harness.measure.questions import Question
from harness.measure.sampler import Sampler
from harness.results import advice, statistics
from harness.results.model import Candidate, Exploration, Layout, Result
from harness.workload import layout

SCREENING_ROUNDS = 3


class Explorer:
    def __init__(self, budget_seconds: float, earlier: Exploration | None = None) -> None:
        """With the record of an earlier exploration, it only takes up those finalists."""
        self._is_done = bool(earlier)
        self.record = earlier or Exploration(
            budget_seconds=budget_seconds, seconds=0, candidates=[]
        )
        self._built: dict[str, Layout] = {}
        self._started = time.monotonic()

    def build(self, candidates: list[Candidate], store: Store) -> None:
        """A build begins only if one like the longest so far would end within half the budget."""
        if self._is_done:
            for each in self._with("finalist"):
                self._build(each, store)
            return
        self.record.candidates, self._started, longest = candidates, time.monotonic(), 0.0
        for candidate in self._with("out of time"):
            began = time.monotonic()
            if began - self._started + longest > self.record.budget_seconds / 2:
                break
            try:
                self._build(candidate, store)
                candidate.outcome = "screened"
            except (FindingError, UnfitKeyError) as error:
                candidate.outcome, candidate.reason = "failed", str(error)
                progress.warn(str(error))
            longest = max(longest, time.monotonic() - began)

    def finalists(self, result: Result, asked: list[Question], cluster: Cluster) -> list[Layout]:
        """The other candidates are removed from the cluster."""
        if not self._is_done:
            if self._built:
                self._screen(result, asked, cluster)
                for candidate in self._promising(result):
                    candidate.outcome = "finalist"
            with Hive(cluster.hive) as hive:
                for loser in self._with("screened") + self._with("failed"):
                    workspace.drop_layout(
                        hive, cluster.hdfs(), cluster.folder, result.dataset.name, loser.name
                    )
            self.record.seconds = time.monotonic() - self._started
        return [self._built[each.name] for each in self._with("finalist")]

    def _build(self, candidate: Candidate, store: Store) -> None:
        definition = layout.Layout.model_validate(candidate.definition)
        self._built[candidate.name] = store.ensure(candidate.name, definition)

    def _screen(self, result: Result, asked: list[Question], cluster: Cluster) -> None:
        trial = result.model_copy(deep=True)
        trial.layouts, trial.run.rounds = list(self._built.values()), SCREENING_ROUNDS
        sampler = Sampler(trial, result.run.engines[0], asked, save=lambda: None)
        sampler.run(cluster, "Screening", deadline=self._started + self.record.budget_seconds)
        for candidate in self._with("screened"):
            cells = [cell for cell in trial.measurements if cell.layout == candidate.name]
            if wrong := next((cell for cell in cells if not cell.is_timed), None):
                candidate.outcome, candidate.reason = "failed", f"{wrong.query}: {wrong.error}"
            else:
                candidate.seconds = {cell.query: cell.median for cell in cells}
                candidate.bytes_read = {
                    c.query: c.bytes_read for c in cells if c.bytes_read is not None
                }

    def _promising(self, result: Result) -> list[Candidate]:
        """The fastest, the simplest that is nearly as fast, and those that spare a query most."""
        if not (screened := self._with("screened")):
            return []

        def seconds(each: Candidate) -> float:
            return sum(result.query(name).weight * time for name, time in each.seconds.items())

        fastest = min(screened, key=seconds)
        near = [x for x in screened if not statistics.far_apart(seconds(x), seconds(fastest))]
        simplest = min(near, key=lambda x: (advice.complexity(self._built[x.name]), seconds(x)))
        promising = [fastest, simplest]
        for query, read in fastest.bytes_read.items():
            least = min(screened, key=lambda each: each.bytes_read.get(query, read))
            promising += [least] * (2 * least.bytes_read.get(query, read) <= read)
        return promising

    def _with(self, outcome: str) -> list[Candidate]:
        return [each for each in self.record.candidates if each.outcome == outcome]
