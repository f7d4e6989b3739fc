"""One container per service. Compose runs what the roles render; the SDK does the rest."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import docker
import requests

from harness import paths, progress
from harness.cluster import health, manifest, playbook
from harness.cluster.base import Service
from harness.cluster.manifest import Options
from harness.errors import InputError, UnavailableError

INSTEAD = "Or leave Docker out: the native provider needs neither an engine nor root."
BRIDGED = (
    "Containers of a rootless or remapped engine, or of Docker Desktop, cannot see who connects to "
    "them, so every account on this machine could use the cluster."
)
START_SECONDS = 420


class Docker:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._project = f"harness-{hashlib.sha256(bytes(paths.home())).hexdigest()[:8]}"
        with _explained():
            self._engine = docker.from_env()

    def start(self) -> bool:
        compose, before = _compose(), self._running()
        if is_bridged := self._is_bridged():
            if not manifest.find():
                raise InputError(f"{BRIDGED} Use an ordinary engine. {INSTEAD}")
            progress.warn(f"{BRIDGED} Move the data to a cluster of the native provider.")
        rendered = playbook.run(
            "site.yml",
            "Preparing the image",
            self._options,
            compose_project=self._project,
            harness_cluster_is_bridged=is_bridged,
            node_held_ports=[port for each in self._containers() for port in _ports(each)],
        )
        with progress.step("Starting the containers"):
            file = paths.home() / "docker/compose.yaml"
            up = [*compose, "-f", str(file), "-p", self._project, "up", "-d", "--remove-orphans"]
            done = subprocess.run(up, capture_output=True, text=True, errors="replace")
            if done.returncode:
                last = "\n".join(done.stderr.splitlines()[-6:])
                raise UnavailableError(
                    f"Compose could not start {file}:\n{last}\n"
                    "If it cannot pull the base image, name another in HARNESS_BASE_IMAGE."
                )
            self._await_services()
        return rendered.changed or self._running() != before

    def stop(self) -> None:
        with progress.step("Stopping the containers"), _explained():
            for service in reversed(manifest.require().services):
                if container := self._container(service):
                    container.stop()

    def delete(self, nodes: list[str] | None = None) -> None:
        with _explained():
            of_nodes = [self._filters(f"harness.node={node}") for node in nodes or []]
            for filters in of_nodes or [self._filters()]:
                for container in self._engine.containers.list(all=True, filters=filters):
                    container.remove(force=True)
                for volume in self._engine.volumes.list(filters=filters):
                    volume.remove()
            if not nodes:
                for network in self._engine.networks.list(filters=self._filters()):
                    network.remove()
                for image in self._engine.images.list(self._project):
                    self._engine.images.remove(image.id, force=True)
        playbook.destroy(self._options, nodes)

    def logs(self, services: list[Service], lines: int) -> dict[Service, str]:
        with _explained():
            found = {service: self._container(service) for service in services}
            return {
                service: container.logs(tail=lines).decode(errors="replace") if container else ""
                for service, container in found.items()
            }

    def facts(self, service: Service) -> dict[str, object]:
        with _explained():
            container = self._container(service)
            if not container or container.status != "running":
                return {"container": container.status if container else "absent"}
            usage = container.stats(stream=False, one_shot=True)
        return {
            "container": container.health,
            "memory_mb": usage["memory_stats"].get("usage", 0) // 2**20 or None,
            "cpu_seconds": usage["cpu_stats"]["cpu_usage"]["total_usage"] // 10**9,
        }

    def command_prefix(self, folders: Sequence[Path], ports: Sequence[int]) -> list[str]:
        """Run the command in a container on the cluster's network, with the user's folders.

        The rest is read-only, so that nothing is written where the user would never find it.
        """
        if ports and self._is_bridged():
            raise InputError(f"Spark does not run on this engine. {BRIDGED} {INSTEAD}")
        neighbour = self._containers()[0]
        temporary, accounts = tempfile.gettempdir(), paths.home() / ".client/passwd"
        accounts.write_text(f"user:x:{os.getuid()}:{os.getgid()}::{Path.home()}:/bin/bash\n")
        seen = {Path.cwd(), Path.home(), Path(temporary), paths.home(), paths.cache(), *folders}
        return [
            *("docker", "run", "--rm", "--init", "--interactive", "--read-only", "--cap-drop=ALL"),
            *(["--tty"] if sys.stdin.isatty() and sys.stdout.isatty() and not ports else []),
            *(f"--network=container:{neighbour.id}", f"--user={os.getuid()}:{os.getgid()}"),
            *(f"--workdir={Path.cwd()}", f"--env=TMPDIR={temporary}", "--log-driver=none"),
            *(f"--volume={each}:{each}" for each in seen if each.is_dir() and each != Path("/")),
            f"--volume={accounts}:/etc/passwd:ro",  # Hadoop refuses a user with no name
            neighbour.attrs["Image"],
        ]

    def _is_bridged(self) -> bool:
        """Return whether the engine cannot give its containers this machine's network."""
        with _explained():
            engine = self._engine.info()
        is_remapped = {"name=rootless", "name=userns"} & set(engine["SecurityOptions"] or [])
        return bool(is_remapped) or engine["OperatingSystem"] == "Docker Desktop"

    def _await_services(self) -> None:
        cluster, deadline = manifest.require(), time.monotonic() + START_SECONDS
        while silent := [each for each in cluster.services if health.start_time(each) is None]:
            running = self._running()
            ended = [each for each in silent if each.container not in running]
            if ended or time.monotonic() > deadline:
                failed = (ended or silent)[0]
                lines = self.logs([failed], 200)[failed].splitlines()
                last = [line for line in lines if line and not line.startswith("\t")][-8:]
                raise UnavailableError(
                    "\n  ".join([f"{failed} failed to start. From its log:", *last])
                )
            time.sleep(1)

    def _running(self) -> dict[str, str]:
        return {
            each.labels["com.docker.compose.service"]: each.attrs["State"]["StartedAt"]
            for each in self._containers()
        }

    def _container(self, service: Service) -> Any:
        filters = self._filters(f"com.docker.compose.service={service.container}")
        return next(iter(self._engine.containers.list(all=True, filters=filters)), None)

    def _containers(self) -> list[Any]:
        with _explained():
            return self._engine.containers.list(filters=self._filters())

    def _filters(self, *labels: str) -> dict[str, list[str]]:
        return {"label": [f"com.docker.compose.project={self._project}", *labels]}


def _ports(container: Any) -> list[int]:
    """Return the ports of this machine that the container listens on or publishes."""
    published = [x["HostPort"] for bindings in container.ports.values() for x in bindings or []]
    return [int(port) for port in container.labels.get("harness.ports", "").split() + published]


def _compose() -> list[str]:
    for command in (["docker", "compose"], ["docker-compose"]):
        if shutil.which(command[0]):
            version = subprocess.run([*command, "version", "--short"], capture_output=True)
            if version.returncode == 0 and not version.stdout.startswith(b"1."):
                return command
    raise UnavailableError(f"Docker Compose 2 or later is missing. Install it. {INSTEAD}")


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except docker.errors.APIError as error:
        raise UnavailableError(f"Docker refuses: {error.explanation}") from None
    except (docker.errors.DockerException, requests.RequestException) as error:
        if "PermissionError" in str(error):
            cause = "You have no right to use the Docker engine. Join the group `docker`."
        else:
            cause = "No Docker engine answers. Start it, or set DOCKER_HOST."
        raise UnavailableError(f"{cause} {INSTEAD}") from None
