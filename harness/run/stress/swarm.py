"""Runs every stage of `harness stress`, from a pickled `Assignment` on standard input."""

import locust  # isort: skip  # first, since it patches what the others import

import pickle
import signal
import sys
import time
from contextlib import ExitStack

import gevent
from gevent.pool import Group

from harness import progress
from harness.engines.base import Session
from harness.errors import HarnessError, UnavailableError, exit_status
from harness.results import storage
from harness.results.stress import FILE_NAME, Request, Stage
from harness.run.stress.command import Assignment
from harness.run.stress.user import HiveUser
from harness.terminal_progress import TerminalProgress


def run(assignment: Assignment) -> None:
    result, connections = assignment.result, list[Session]()
    with ExitStack() as opened:
        for users in assignment.users:
            with progress.step(f"Opening connections for {users} users"):
                while len(connections) < users:
                    session, seconds = assignment.plan.connect(opened)
                    connections.append(session)
                    result.connect_seconds.append(seconds)
            for layout in assignment.plan.views:
                with progress.step(f"{users} users on {layout}"):
                    result.stages.append(_stage(assignment, layout, connections))
                assignment.plan.end_disputes(result.stages)
                storage.write(result, assignment.folder, FILE_NAME)


def _stage(assignment: Assignment, layout: str, connections: list[Session]) -> Stage:
    plan, users = assignment.plan, len(connections)

    def warm_up(session: Session) -> list[Request]:
        return [plan.ask(session, number, layout) for number in range(len(plan.questions))]

    warmups = [request for each in Group().map(warm_up, connections) for request in each]
    HiveUser.plan, HiveUser.layout, HiveUser.lent = plan, layout, list(connections)
    requests: list[Request] = []
    # Stopping waits for the queries under way, so that a slow one is counted too.
    stop_timeout = plan.timeout_seconds + 60
    environment = locust.env.Environment(user_classes=[HiveUser], stop_timeout=stop_timeout)
    environment.events.request.add_listener(lambda request, **_: requests.append(request))
    runner = environment.create_local_runner()
    started = time.perf_counter()
    runner.start(users, spawn_rate=users)
    gevent.sleep(assignment.result.duration_seconds)
    runner.quit()
    seconds = time.perf_counter() - started
    if runner.exceptions:
        raise UnavailableError(f"A user stopped on an error: {list(runner.exceptions.values())}")
    return Stage(layout=layout, users=users, seconds=seconds, warmups=warmups, requests=requests)


if __name__ == "__main__":
    # Ending at once drops the connections, on which HiveServer2 ends their sessions.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with progress.sent_to(TerminalProgress()):
        try:
            run(pickle.load(sys.stdin.buffer))
        except HarnessError as error:
            progress.say(str(error))
            sys.exit(exit_status(error))
