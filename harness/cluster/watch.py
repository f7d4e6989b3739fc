"""Noticing that a service has died. Hadoop would try to reach it for many minutes."""

import threading
from collections.abc import Iterable, Sequence

from harness.cluster import health
from harness.cluster.base import Service
from harness.connect.hive import Hive
from harness.connect.trino import Trino
from harness.errors import HarnessError

SECONDS_BETWEEN_LOOKS = 5


class Watch:
    """While it is open, a lost service cuts the connection, and is named as the error's cause."""

    def __init__(self, services: Iterable[Service], connection: Hive | Trino) -> None:
        self._connection, self._closed = connection, threading.Event()
        started = {service: health.start_time(service) for service in services}
        # Hot data can be used without the store, so one that is down already is no loss.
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
        """The services that stopped answering, or restarted, since the watch began."""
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
        raise HarnessError(
            f"The cluster lost {', '.join(lost)}. `harness cluster logs` may say why, and "
            "`harness cluster up` repairs it."
        )
