"""A real Docker engine in a network namespace."""

import os
from contextlib import contextmanager

import docker
import pytest

from namespaces import namespace, require_root_and, serving
from support import CHECKOUT, eventually

TOOLS = CHECKOUT / ".tools"


@contextmanager
def running(request, folder, program=("dockerd",)):
    """Yields its client, and the prefix that runs the harness beside it."""
    require_root_and("dockerd")
    if not (TOOLS / "base.tar").exists():
        pytest.skip("needs a base image and Compose: see .ci/tools")
    request.getfixturevalue("downloads")
    address = f"unix://{folder}/socket"
    (folder / "daemon.json").write_text("{}")
    own = {"data-root": "data", "exec-root": "run", "pidfile": "pid", "config-file": "daemon.json"}
    # It would leave the host's network mounted in its folder.
    dockerd = [
        "unshare",
        "--mount",
        *program,
        "-H",
        address,
        *(f"--{k}={folder / v}" for k, v in own.items()),
    ]
    with namespace("docker") as inside, serving([*inside, *dockerd], folder / "log"):
        eventually((folder / "socket").exists)
        client = docker.DockerClient(address)
        client.api.import_image(str(TOOLS / "base.tar"), repository="base")
        environment = {
            "DOCKER_HOST": address,
            "DOCKER_CONFIG": str(folder / "client"),
            "HARNESS_BASE_IMAGE": "base",
            "HARNESS_HOME": str(folder / "home"),
            "PATH": f"{TOOLS}/bin:{os.environ['PATH']}",
        }
        with pytest.MonkeyPatch.context() as patch:
            for name, value in environment.items():
                patch.setenv(name, value)
            yield client, inside
