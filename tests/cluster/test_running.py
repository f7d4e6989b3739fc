import json
import os
import re
import subprocess
from pathlib import Path

import psutil
import pytest
import requests

from harness.cluster import lock
from support import ask_each, command_lines, harness, listening_addresses, playbook, processes_of


def test_status_gives_health_and_addresses(cluster):
    status = json.loads(harness("cluster", "status", "--json").stdout)
    assert status["jdbc_url"] == "jdbc:hive2://localhost:13300/default"
    assert {s["name"]: (s["health"], s["web"]) for s in status["services"]} == {
        "s3": ("healthy", ""),
        "namenode": ("healthy", "http://localhost:13170"),
        "datanode": ("healthy", "http://localhost:13164"),
        "resourcemanager": ("healthy", "http://localhost:11388"),
        "nodemanager": ("healthy", "http://localhost:11342"),
        "historyserver": ("healthy", "http://localhost:23188"),
        "hiveserver2": ("healthy", "http://localhost:13302"),
    }


@pytest.mark.slow
def test_running_the_playbook_again_and_directly_changes_nothing(cluster, home):
    printed = playbook(
        "site.yml", home, harness_port_offset=3300, harness_memory_mb=8192, harness_s3="own"
    )
    assert re.search(r"^local .*changed=0 +unreachable=0 +failed=0", printed, re.MULTILINE), printed


@pytest.mark.slow
def test_the_tag_stack_only_installs(cluster, tmp_path):
    playbook("site.yml", tmp_path, "stack", harness_port_offset=3400)
    assert (tmp_path / "nodes/local/stack/jdk/bin/java").exists()
    assert processes_of(tmp_path) == []


def test_every_socket_is_on_loopback_while_an_application_runs(cluster, home, hive):
    hive.run("SELECT count(*) FROM (SELECT explode(array(1, 2))) numbers")
    assert any("DAGAppMaster" in line for line in command_lines(home).values())
    assert listening_addresses(home) == {"127.0.0.1"}


def test_no_process_has_a_file_open_for_writing_outside_the_home(cluster, home):
    files = [file for each in ask_each(home, psutil.Process.open_files).values() for file in each]
    written = [Path(file.path) for file in files if file.mode != "r"]
    assert written
    assert [path for path in written if not path.is_relative_to(home)] == []


def test_heaps_and_containers_fit_in_8_gb(cluster, home):
    launchers = [home / "nodes/local/bin" / each.name for each in cluster.services if each.web]
    heaps = sum(int(re.search(r"-Xmx(\d+)m", file.read_text())[1]) for file in launchers)
    assert heaps + cluster.yarn().metrics()["totalMB"] <= 8192 - 1536


def test_hiveserver2_keeps_one_client_of_hdfs_however_many_statements_ran(home, hive):
    """One for each statement would fill its heap after about a thousand."""
    for _ in range(10):
        hive.run("SHOW TABLES")
    (server,) = [x for x, line in command_lines(home).items() if line.endswith(".HiveServer2")]
    jmap = [home / "nodes/local/stack/jdk/bin/jmap", "-histo:live", str(server.pid)]
    objects = subprocess.check_output(jmap, text=True)
    assert re.findall(r"(\d+) +\d+ +\S+\.DistributedFileSystem$", objects, re.M) == ["1"]


def test_a_second_cluster_names_the_taken_ports(cluster, tmp_path):
    refusal = harness("cluster", "up", "--port-offset", 3300, status=2, HARNESS_HOME=tmp_path)
    assert "13300 (hiveserver2_main)" in refusal.stderr
    assert "--port-offset" in refusal.stderr
    assert not (tmp_path / "nodes").exists()


def test_another_cluster_on_the_same_ports_is_not_taken_for_this_one(cluster, home, tmp_path):
    described = (home / "cluster.json").read_text().replace(str(home), str(tmp_path))
    (tmp_path / "cluster.json").write_text(described)
    assert "another cluster" in harness("cluster", "status", status=2, HARNESS_HOME=tmp_path).stdout


@pytest.mark.fault
def test_a_second_command_is_told_who_holds_the_cluster(cluster):
    with lock.exclusive("bench"):
        assert f"(process {os.getpid()})" in harness("cluster", "down", status=2).stderr


def test_logs_shows_one_service(cluster):
    shown = harness("cluster", "logs", "namenode", "--lines", 3).stdout.splitlines()
    assert "namenode.log" in shown[0]
    assert len(shown) == 4
    assert "hiveserver2" in harness("cluster", "logs", "hive", status=2).stderr


@pytest.mark.parametrize(
    ("service", "method", "path"),
    [
        ("namenode", "PUT", "/webhdfs/v1/forged?op=MKDIRS&user.name=harness"),
        ("datanode", "PUT", "/webhdfs/v1/forged?op=CREATE&namenoderpcaddress=harness"),
        ("resourcemanager", "POST", "/ws/v1/cluster/apps/new-application"),
        ("nodemanager", "POST", "/ws/v1/node/containers/any/signal/GRACEFUL_SHUTDOWN"),
        ("historyserver", "POST", "/ws/v1/history"),
    ],
)
def test_a_web_page_cannot_change_anything(cluster, service, method, path):
    url = cluster.service(service).web + path
    answer = requests.request(method, url, headers={"User-Agent": "Mozilla/5.0"})
    assert answer.status_code == 400
    assert "CSRF" in answer.reason + answer.text
    assert not cluster.hdfs().exists("/forged")


def test_no_job_can_be_submitted_over_http(cluster):
    url = cluster.service("resourcemanager").web + "/ws/v1/cluster/apps/new-application"
    assert requests.post(url).status_code == 403


def test_the_state_is_the_owners_alone(cluster, home):
    state = [*home.iterdir(), *home.glob("nodes/*"), *home.glob("nodes/*/[bcr]*/*")]
    assert home / "cluster.json" in state
    assert [path for path in state if path.stat().st_mode & 0o077] == []
