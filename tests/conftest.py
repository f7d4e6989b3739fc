import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from harness import progress
from harness.api import TerminalProgress
from harness.cli.main import RECURSION_LIMIT
from harness.cluster import manifest, workspace
from harness.connect import fair
from harness.connect.trino import Trino
from harness.sql import dialect
from support import harness
from warehouse import database_on

PORT_OFFSET = 3300  # clear of a cluster that the user has up

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")
sys.setrecursionlimit(RECURSION_LIMIT)  # as the command line does


@pytest.fixture(autouse=True)
def shown_progress():
    with progress.sent_to(TerminalProgress()):
        yield


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """No test touches the user's own cluster. The downloads in HARNESS_CACHE are shared."""
    folder = Path(os.environ.get("HARNESS_TEST_HOME") or tmp_path_factory.mktemp("home"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HARNESS_HOME", str(folder))
        yield folder


@pytest.fixture(autouse=True)
def working_folder(tmp_path, monkeypatch, request):
    dialect.sort_nulls(last=True)  # an earlier test may have met another server
    monkeypatch.chdir(tmp_path)
    if os.environ.get("HARNESS_TEST_HOME") and not request.node.get_closest_marker("cluster"):
        monkeypatch.setenv(
            "HARNESS_HOME", str(request.getfixturevalue("tmp_path_factory").mktemp("home"))
        )


@pytest.fixture(scope="session")
def cluster(home):
    """One real cluster for the whole run, sized as on a machine of 8 GB."""
    if os.environ.get("HARNESS_TEST_HOME"):  # its cluster is up, and stays so
        yield manifest.require()
        return
    try:
        harness("cluster", "up", "--port-offset", PORT_OFFSET, "--memory", 8, "--with", "s3")
        yield manifest.require()
    finally:
        harness("cluster", "destroy", "--yes")


@pytest.fixture(scope="session")
def with_trino(cluster):
    """The same cluster, which gains Trino and an open metastore port, and must keep its tables."""
    if not cluster.trino:
        harness("sql", "-e", "CREATE TABLE default.before AS SELECT 42 AS n")
        harness("cluster", "up", "--with", "trino")
        with Trino(manifest.require().trino) as connection:
            assert connection.rows('SELECT n FROM hive.default."before"') == [(42,)]
        assert "42" in harness("sql", "-e", "SELECT n FROM default.before").stdout
        harness("sql", "-e", "DROP TABLE default.before")
    return manifest.require()


@pytest.fixture
def hive(cluster):
    workspace.claim(cluster)
    with fair.connect(cluster.hive, {}) as connection:
        yield connection


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One cluster at a time, and last the tests that upset the shared one."""
    for item in items:
        if item.path.parent.name in ("cluster", "providers"):
            item.add_marker(pytest.mark.cluster)
    order = [
        "providers",
        "contracts",
        "cluster",
        "with_trino",  # Trino takes memory from YARN, which then holds only one Tez session
        "test_faults.py",
        "test_restart.py",
    ]

    def turn(item):
        names = {*item.path.parts[-2:], *item.fixturenames}
        return [name in names for name in reversed(order)]

    items.sort(key=turn)


@pytest.fixture
def database(cluster):
    with database_on(cluster) as made:
        yield made
