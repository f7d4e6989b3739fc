"""Processes under a supervisor, on this machine or on an inventory's hosts."""

import hashlib
import runpy
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harness import paths
from harness.cluster import playbook
from harness.cluster.base import Service
from harness.cluster.manifest import Options


@dataclass(frozen=True)
class Native:
    options: Options

    def start(self) -> bool:
        """Skip site.yml if its files are up to date, since writing them takes most of its time."""
        stamp = paths.home() / ".client/written"
        is_written = stamp.exists() and stamp.read_text() == self._digest()
        name = "start.yml" if is_written else "site.yml"
        outcome = playbook.run(name, "Launching the services", self.options)
        if not self.options.inventory:
            stamp.write_text(self._digest())
        return outcome.changed

    def stop(self) -> None:
        playbook.run("stop.yml", "Stopping the cluster", self.options)

    def delete(self, nodes: list[str] | None = None) -> None:
        playbook.destroy(self.options, nodes)

    def logs(self, services: list[Service], lines: int) -> dict[Service, str]:
        if not self.options.inventory:
            return {service: _tail(Path(service.log), lines) for service in services}
        wanted = [service.model_dump() for service in services]
        outcome = playbook.run(
            "logs.yml", "Reading the logs", self.options, services=wanted, lines=lines
        )
        # The hosts answer in any order.
        read = {Service(**each["item"]): each["stdout"] for each in outcome.items if "rc" in each}
        return {service: read[service] for service in services if service in read}

    def facts(self, service: Service) -> dict[str, object]:
        return {}

    def command_prefix(self, folders: Sequence[Path], ports: Sequence[int]) -> list[str]:
        return []

    def _digest(self) -> str:
        """Hash the generated files and everything that they are made from."""
        home, ansible = paths.home(), paths.assets() / "ansible"
        machine = runpy.run_path(str(ansible / "library/machine_facts.py"))["facts"]()
        digest = hashlib.sha256(repr([self.options, home, paths.cache(), machine]).encode())
        made = ["cluster.json", ".client/*", "nodes/*/*.env", "nodes/*/bin/*", "nodes/*/conf/*"]
        for file in sorted([*ansible.rglob("*"), *(x for each in made for x in home.glob(each))]):
            if file.is_file() and file.name != "written" and file.suffix != ".pyc":
                digest.update(f"{file} {file.stat().st_mode}".encode() + file.read_bytes())
        return digest.hexdigest()


def _tail(log: Path, lines: int) -> str:
    if not log.exists():
        return ""
    with log.open(errors="replace") as file:
        return "".join(deque(file, lines))
