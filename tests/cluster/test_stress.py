import json
import socket
import subprocess
import sys

import psutil
import pytest

from harness.run.stress.plan import tasks_per_user
from namespaces import serving
from strangers import SECOND_ACCOUNT, status_of_page
from support import CHECKOUT, eventually, harness, started, workload

QUERIES = {
    "total": "SELECT sum(n) FROM crowd",
    "wrong": "SELECT max(n) FROM crowd",
    "wrong.duckdb": "SELECT 4",
}


@pytest.fixture
def crowd(cluster, tmp_path):
    (tmp_path / "n.csv").write_text("n\n1\n2\n3\n")
    dataset = workload(tmp_path / "crowd", [{"name": "n", "type": "int"}], QUERIES)
    return ["--dataset", dataset, "--source", tmp_path / "n.csv"]


def test_more_users_than_yarn_can_hold_are_refused(crowd):
    assert (
        "YARN cannot hold 3 users" in harness("stress", *crowd, "--users", "1,3", status=2).stderr
    )


@pytest.mark.slow
def test_the_memory_of_a_session_that_was_just_closed_counts_as_free(cluster, hive):
    hive.rows("SELECT count(*) FROM (SELECT explode(array(1, 2))) t")
    assert cluster.running_applications()
    hive.close()
    assert tasks_per_user(cluster, 2) == 1


@pytest.mark.slow
def test_every_answer_is_checked_and_no_application_is_left(cluster, crowd, tmp_path):
    harness("stress", *crowd, "--users", "1,2", "--duration", "5s", "--out", "out")
    assert cluster.yarn().active_applications() == []
    result = json.loads((tmp_path / "out/stress.json").read_text())
    assert [stage["users"] for stage in result["stages"]] == [1, 2]
    assert len(result["connect_seconds"]) == 2
    answers = {(r["query"], r["answer"]) for stage in result["stages"] for r in stage["requests"]}
    assert answers == {("total", "verified"), ("wrong", "disputed")}
    assert (tmp_path / "out/stress.html").read_text().count("<svg") == 5


@pytest.mark.slow
def test_a_refused_run_leaves_no_folder(crowd, tmp_path):
    refusal = harness("stress", *crowd[:3], "absent", "--users", 1, "--out", "out", status=2)
    assert "absent does not exist" in refusal.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
@pytest.mark.fault
def test_the_users_end_with_a_killed_command(cluster, crowd):
    def sessions():
        return {each["id"] for each in cluster.yarn().active_applications()}

    def swarm():
        children = psutil.Process(stress.pid).children()
        return [each for each in children if "harness.run.stress.swarm" in each.cmdline()]

    with started("stress", *crowd, "--users", 1, "--duration", "3m") as stress:
        eventually(swarm)
        (users,), before = swarm(), sessions()
        eventually(lambda: sessions() - before)
        own = sessions() - before
        stress.kill()
    eventually(lambda: not users.is_running() or users.status() == psutil.STATUS_ZOMBIE, 5)
    eventually(lambda: not own & sessions(), 90)


@pytest.mark.slow
def test_the_locustfile_runs_under_plain_locust(cluster, crowd, tmp_path):
    (tmp_path / "crowd/queries/wrong.sql").unlink()
    file = CHECKOUT / "harness/measure/stress/locustfile.py"
    locust = [sys.executable, "-m", "locust", "-f", file, "--headless", "-u", "1", "-t", "10s"]
    options = ["--stop-timeout", "120", "--json", *crowd]
    done = subprocess.run([*locust, *options], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    assert {each["name"] for each in json.loads(done.stdout)} == {"first answer", "total"}


@pytest.mark.slow
def test_locusts_page_serves_only_its_owner(cluster, crowd, tmp_path):
    (tmp_path / "crowd/queries/wrong.sql").unlink()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    file, page = CHECKOUT / "harness/measure/stress/locustfile.py", f"127.0.0.1:{port}"
    locust = [sys.executable, "-m", "locust", "-f", file, "-u", "1", "-P", str(port), *crowd]
    with serving(locust, tmp_path / "log") as server:
        eventually(
            lambda: port in [x.laddr.port for x in psutil.Process(server.pid).net_connections()]
        )
        assert status_of_page(page, {}) == 200
        assert status_of_page(page, {}, account=SECOND_ACCOUNT) == 403
        assert status_of_page(page, {"Host": "other.example"}) == 403
        assert status_of_page(page, {"Origin": "http://other.example"}) == 403
