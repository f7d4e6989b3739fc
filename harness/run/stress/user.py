"""A Locust user with one session. With the cluster up, it also runs under plain Locust:

locust -f locustfile.py --headless -u 2 -t 60s --dataset twmask --layout parquet
"""

import sys
from argparse import ArgumentParser
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import Any, ClassVar

from locust import User, events, task
from locust.env import Environment

from harness import paths, progress
from harness.cluster import access, health, lock, manifest
from harness.cluster.target import OwnCluster
from harness.engines.base import Session
from harness.errors import HarnessError, UnavailableError, exit_status
from harness.run import wiring
from harness.run.stress.plan import StressPlan, tasks_per_user
from harness.terminal_progress import TerminalProgress
from harness.workload import catalog

TIMEOUT_SECONDS = 300


class HiveUser(User):
    plan: ClassVar[StressPlan]
    layout: ClassVar[str]
    lent: ClassVar[list[Session]] = []  # open and warm, from `harness stress`
    _numbers = count()

    def on_start(self) -> None:
        self._turn = next(self._numbers)  # so that users start on different queries
        self._owned = ExitStack()
        if self.lent:
            self._session = self.lent.pop()
        else:
            self._session, seconds = self.plan.connect(self._owned)
            self._report("connect", "first answer", seconds, None)

    def on_stop(self) -> None:
        self._owned.close()

    @task
    def ask(self) -> None:
        self._turn += 1
        request = self.plan.ask(self._session, self._turn, self.layout)
        self._report(self.layout, request.query, request.seconds, request.error, request=request)

    def _report(self, kind: str, name: str, seconds: float, error: str | None, **more: Any) -> None:
        self.environment.events.request.fire(
            request_type=kind,
            name=name,
            response_time=seconds * 1000,
            response_length=0,
            exception=error and HarnessError(error),
            **more,
        )


@events.init_command_line_parser.add_listener
def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--dataset", default="", help="A shipped data set, or a workload's folder")
    parser.add_argument("--source", default="", help="Its files. By default, generated data")
    parser.add_argument("--layout", default="text", help="The layout to query")
    parser.add_argument("--param", action="append", default=[], help="NAME=VALUE")
    parser.set_defaults(web_host="127.0.0.1")


@events.init.add_listener
def guard_the_page(environment: Environment, **_: object) -> None:
    if page := environment.web_ui:
        app: Any = page.app
        app.wsgi_app = access.for_owner_only(app.wsgi_app)


@events.init.add_listener
def load(environment: Environment, **_: object) -> None:
    try:
        with progress.sent_to(TerminalProgress()):
            HiveUser.plan, HiveUser.layout = _plan(environment.parsed_options)
    except HarnessError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(exit_status(error))


def _plan(options: Any) -> tuple[StressPlan, str]:
    workload = catalog.find(options.dataset)
    request = wiring.JobRequest(
        workload,
        Path(options.source) if options.source else None,
        layouts=[options.layout],
        queries=workload.queries(None, [options.layout]),
        engines=["tez"],
        parameters=options.param,
    )
    job = wiring.wire(request, OwnCluster())
    if health.unhealthy(cluster := manifest.require()):
        raise UnavailableError("The cluster is not ready. Run `harness cluster up`.")
    tasks = tasks_per_user(cluster, options.num_users or 1)
    with lock.exclusive("locust"), job.workspace.in_use():
        ready = job.set_up(paths.home())
    return StressPlan.of(ready, cluster, tasks, TIMEOUT_SECONDS, job.engines[0]), options.layout
