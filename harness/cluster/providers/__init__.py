"""Where the services run. Every provider takes their settings from the same roles."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from harness.cluster.base import Service
from harness.cluster.manifest import Options


class Provider(Protocol):
    def start(self) -> bool:
        """Returns once every service listens, and tells whether anything changed."""

    def stop(self) -> None: ...

    def delete(self, nodes: list[str] | None = None) -> None:
        """These nodes with their data, or the whole cluster."""

    def logs(self, services: list[Service], lines: int) -> dict[Service, str]: ...

    def facts(self, service: Service) -> dict[str, object]:
        """What the provider knows of a service that the service cannot tell itself."""

    def entrance(self, folders: Sequence[Path], ports: Sequence[int]) -> list[str]:
        """What goes before a command so that it reaches the services, and sees these folders."""


def provider_for(options: Options) -> Provider:
    if options.provider == "docker":
        from harness.cluster.providers.docker import Docker

        return Docker(options)
    from harness.cluster.providers.native import Native

    return Native(options)
