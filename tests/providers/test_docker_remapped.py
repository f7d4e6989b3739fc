"""An engine with `userns-remap`, which cannot give its containers the machine's network."""

import os
import tempfile
from functools import partial
from pathlib import Path

import pytest

from servers import docker_engine
from strangers import status_of_page
from support import harness, playbook

UP = ["cluster", "up", "--provider", "docker", "--memory", 8]
# The engine has mounts of its own, so the machine's accounts stay as they are.
REMAPPED = """
mount --bind "$0" /etc/subuid && mount --bind "$0" /etc/subgid
exec dockerd --userns-remap=daemon:daemon "$@"
"""

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def inside(request):
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).chmod(0o711)  # the containers' root must pass through it
        (ranges := folder / "ranges").write_text("daemon:500000:65536\n")
        dockerd = ["sh", "-ec", REMAPPED, ranges]
        with docker_engine.running(request, folder, dockerd) as (_, inside):
            yield inside


def test_no_new_cluster_is_made(inside):
    assert "every account on this machine" in harness(*UP, status=2, inside=inside).stderr


def test_a_cluster_that_was_there_still_starts_and_refuses_foreign_names(inside):
    run = partial(harness, inside=inside)
    playbook("site.yml", os.environ["HARNESS_HOME"], harness_provider="docker")
    try:
        assert "every account on this machine" in run(*UP).stderr
        assert status_of_page("localhost:9870", {}, inside) < 400
        assert status_of_page("localhost:9870", {"Host": "other.example"}, inside) == 403
    finally:
        run("cluster", "destroy", "--yes")
