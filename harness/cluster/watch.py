"""Notices that a service has died, which Hadoop would keep retrying for many minutes."""

import threading
from collections.abc import Iterable, Sequence

from harness.cluster import health
from harness.cluster.base import Service
from harness.connect.hive import Hive
from harness.connect.trino import Trino
from harness.errors import HarnessError, UnavailableError

SECONDS_BETWEEN_LOOKS = 5


class Watch:
    """Cuts the connection when a service is lost, and names that service in the error."""

    def __init__(self, services: Iterable[Service], connection: Hive | Trino) -> None:
        self._connection, self._closed = connection, threading.Event()
        started = {service: health.start_time(service) for service in services}
        # Data in HDFS needs no object store, so a store that is already down is not watched.
        self._started = {x: at for x, at in started.items() if at is not None or x.name != "s3"}
        self._lost: list[str] = []

    def __enter__(self) -> "Watch":
        threading.Thread(target=self._keep_looking, daemon=True).start()
        return self

    def __exit__(self, _type: object, error: BaseException | None, _trace: object) -> None:
        self._closed.set()
        if isinstance(error, HarnessError):
            require_none_lost(self.lost())

    def lost(self) -> list[str]:
        """Return the services that have stopped answering or restarted since the watch began."""
        self._lost = self._lost or [
            str(service)
            for service, started in self._started.items()
            if started is None or health.start_time(service) != started
        ]
        return self._lost

    def _keep_looking(self) -> None:
        while not self._closed.wait(SECONDS_BETWEEN_LOOKS):
            if self.lost():
                self._connection.sever()
                break


def require_none_lost(lost: Sequence[str]) -> None:
    if lost:
        raise UnavailableError(
            f"The cluster lost {', '.join(lost)}. `harness cluster logs` may say why, and "
            "`harness cluster up` repairs it."
        )
