"""Where the services run. Every provider takes their settings from the same roles."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from harness.cluster.base import Service
from harness.cluster.manifest import Options


class Provider(Protocol):
    def start(self) -> bool:
        """Start the services, wait until they listen, and return whether anything changed."""

    def stop(self) -> None: ...

    def delete(self, nodes: list[str] | None = None) -> None:
        """Delete these nodes and their data, or else the whole cluster."""

    def logs(self, services: list[Service], lines: int) -> dict[Service, str]: ...

    def facts(self, service: Service) -> dict[str, object]:
        """Return facts that the service cannot report itself, such as its container's state."""

    def command_prefix(self, folders: Sequence[Path], ports: Sequence[int]) -> list[str]:
        """Return the words before a command that let it reach the services and these folders."""


def provider_for(options: Options) -> Provider:
    if options.provider == "docker":
        from harness.cluster.providers.docker import Docker

        return Docker(options)
    from harness.cluster.providers.native import Native

    return Native(options)
