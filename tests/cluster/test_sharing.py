"""Several people on one cluster: the lease on a folder, and the note of other work."""

import signal
import subprocess
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import yaml

from harness.cluster import External, lease, workspace
from harness.connect.hive import Hive
from harness.errors import HarnessError
from support import clear, eventually, harness, saved, workload

HOLDER = """
import signal, sys, time
from pathlib import Path
from harness.cluster import External, lease
signal.signal(signal.SIGTERM, signal.default_int_handler)
lease.RENEWAL_SECONDS = 0.1
cluster = External.reach(Path("theirs.yaml"))
with lease.held(cluster.hdfs(), cluster.folder, "bench"):
    print(flush=True)
    for _ in range(1000):  # as a client polls its query
        time.sleep(0.1)
"""


@pytest.fixture
def theirs(cluster):
    """The cluster as a file names it, with a database and a folder for this test."""
    name = f"sharing_{uuid.uuid4().hex[:8]}"
    file = {
        "format": 1,
        "hiveserver2": {"host": cluster.hive.host, "port": cluster.hive.port},
        "webhdfs": cluster.service("namenode").web,
        "user": cluster.user,
        "database": name,
        "hdfs_folder": f"/tmp/{name}",
    }
    Path("theirs.yaml").write_text(yaml.safe_dump(file))
    yield (external := External.reach(Path("theirs.yaml")))
    clear(external, None)
    cluster.hdfs().delete(external.folder)


@pytest.fixture
def holder(theirs):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", HOLDER], **pipes) as process:
        assert process.stdout.readline(), process.stderr.read()
        yield process
        process.kill()


@pytest.fixture
def tiny(tmp_path):
    Path("n.csv").write_text("n\n1\n2\n")
    queries = {"total": "SELECT sum(n) FROM tiny"}
    folder = workload(tmp_path / "tiny", [{"name": "n", "type": "int"}], queries)
    return ["--dataset", folder, "--source", "n.csv"]


def run(*arguments, **more):
    return harness(*arguments, "--cluster", "theirs.yaml", HARNESS_HOME="another", **more)


def can_take(theirs):
    try:
        with lease.held(theirs.hdfs(), theirs.folder, "load"):
            return True
    except HarnessError as error:
        assert "is in use" in str(error)
        return False


@pytest.mark.fault
def test_another_home_is_refused_until_the_holder_is_killed(theirs, holder):
    assert f"`harness bench` (process {holder.pid} on" in run("clean", status=2).stderr
    holder.kill()
    holder.wait()
    assert can_take(theirs)
    assert not theirs.hdfs().exists(theirs.folder)


@pytest.mark.fault
def test_a_lease_lasts_while_it_is_renewed_and_its_loss_stops_the_holder(
    theirs, holder, monkeypatch
):
    monkeypatch.setattr(lease, "LIFE_SECONDS", 2)
    monkeypatch.setattr(lease, "ATTEMPTS", 1)
    time.sleep(2)
    assert not can_take(theirs)
    holder.send_signal(signal.SIGSTOP)  # as silent as one that was killed on another machine
    eventually(lambda: can_take(theirs), 10)
    holder.send_signal(signal.SIGCONT)
    assert "Another command took over" in holder.communicate(timeout=10)[1]


@pytest.mark.slow
def test_of_commands_that_start_together_no_two_go_on(theirs):
    inside, counts = [], []

    def contend(number):
        try:
            with lease.held(theirs.hdfs(), theirs.folder, f"bench{number}"):
                inside.append(number)
                time.sleep(0.1)
                counts.append(len(inside))
                inside.remove(number)
        except HarnessError as error:
            assert "is in use" in str(error)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(contend, range(24)))
    assert set(counts) == {1}


@pytest.mark.slow
@pytest.mark.parametrize("command", ["bench", "stress", "load"])
def test_every_command_that_builds_takes_the_lease(command, holder, tiny):
    assert "is in use by `harness bench`" in run(command, *tiny, status=2).stderr
    assert not Path("reports").exists()


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["managed", "external"])
def test_a_run_notes_the_work_of_others_and_not_its_own(kind, cluster, theirs, tiny):
    command, tag = run if kind == "external" else harness, theirs.hive.database
    with Hive(cluster.hive, {"hive.query.tag": tag}) as other:
        other.run("SELECT count(*) FROM (SELECT explode(array(1, 2))) numbers")
        (session,) = cluster.yarn().active_applications(tag)
        done = command("bench", *tiny, "--runs", 1, "--out", "out")
    noted = {each.split()[0] for each in saved(Path("out"))["run"]["other_work"]}
    assert session["id"] in noted
    assert "Other work ran on the cluster" in done.stdout
    tags = {each["id"]: each["applicationTags"] for each in cluster.yarn().applications()}
    assert not any("harness-" in tags[each] for each in noted)
    command("clean", *tiny[:2])


@pytest.mark.slow
def test_clean_leaves_no_folder(theirs):
    workspace.claim(theirs)
    run("clean")
    assert not theirs.hdfs().exists(theirs.folder)
