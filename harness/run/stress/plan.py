"""Plans the queries that the simulated users run, and each user's share of YARN."""

import time
from contextlib import ExitStack
from dataclasses import dataclass

from harness import progress
from harness.cluster import Cluster
from harness.cluster.base import Capacity
from harness.cluster.other_work import ENDING_SECONDS
from harness.engines.base import Engine, Login, Session
from harness.errors import HarnessError, InputError
from harness.measure import control
from harness.measure.questions import Question
from harness.results.stress import Request, Stage
from harness.run.job import LoadedJob
from harness.sql import dialect
from harness.verify.judge import Response, Views


@dataclass(frozen=True)
class StressPlan:
    login: Login
    sorts_nulls_last: bool
    views: dict[str, Views]  # by layout
    questions: list[Question]
    timeout_seconds: float

    @classmethod
    def of(
        cls, ready: LoadedJob, cluster: Cluster, tasks: int | None, timeout: float, engine: Engine
    ) -> "StressPlan":
        if ready.unsupported:
            raise InputError(
                "Every user runs every query. Leave out the unsupported queries or layouts."
            )
        views: dict[str, Views] = {layout.name: layout.views for layout in ready.built}
        tables = [table for layout in ready.built for table in layout.tables.values()]
        login = engine.login(tables, tasks)
        return cls(login, cluster.hive.sorts_nulls_last, views, ready.questions, timeout)

    def connect(self, owner: ExitStack) -> tuple[Session, float]:
        """Open a session, and return it with the seconds until its first answer."""
        started = time.perf_counter()
        dialect.sort_nulls(last=self.sorts_nulls_last)  # this may be another process
        session = owner.enter_context(self.login.open())
        control.run(session)
        return session, time.perf_counter() - started

    def ask(self, session: Session, number: int, layout: str) -> Request:
        """Ask the workload's queries in turn, and check the answer."""
        question = self.questions[number % len(self.questions)]
        views, started = self.views[layout], time.perf_counter()
        try:
            execution = session.run(question.on(views), self.timeout_seconds)
        except HarnessError as error:
            seconds = time.perf_counter() - started
            return Request(query=question.name, seconds=seconds, answer="failed", error=str(error))
        response = Response(layout, views, execution, session, self.timeout_seconds)
        verdict = question.judge.judge(response)
        problem = verdict.error if verdict.state == "mismatch" else None
        seconds = execution.seconds
        return Request(query=question.name, seconds=seconds, answer=verdict.state, error=problem)

    def end_disputes(self, stages: list[Stage]) -> None:
        """Mark a disputed answer as wrong if Hive has also given a different answer."""
        judges = {question.name: question.judge for question in self.questions}
        for request in (each for stage in stages for each in (*stage.warmups, *stage.requests)):
            if request.answer == "disputed" and not judges[request.query].is_unanimous:
                request.answer = "mismatch"
                request.error = "It differs from the reference, and from Hive's other answers."


def tasks_per_user(cluster: Cluster, users: int) -> int | None:
    """Share YARN's memory out, and refuse a number of users that would deadlock on it."""
    if not (capacity := _settled_capacity(cluster)):
        progress.warn(f"The queue's size is unknown. Make sure that it holds {users} Tez sessions.")
        return None
    free = capacity.free_mb
    tasks = (free // users - capacity.application_master_mb) // capacity.task_mb
    if tasks < 1:
        each = capacity.application_master_mb + capacity.task_mb
        raise InputError(
            f"YARN cannot hold {users} users: each needs {each:,} MB for a Tez application master "
            f"and one task, and the {free:,} MB that are free hold {free // each}. Ask for fewer "
            "--users, close other Hive connections, or give the cluster more memory."
        )
    return min(tasks, cluster.environment.cores or 1)


def _settled_capacity(cluster: Cluster) -> Capacity | None:
    """Wait for the last command's session, which holds memory even after YARN calls it finished."""
    deadline = time.monotonic() + ENDING_SECONDS
    while (capacity := cluster.capacity()) and capacity.used_mb and time.monotonic() < deadline:
        time.sleep(0.5)
    return capacity
