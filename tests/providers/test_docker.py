import json
import os
import subprocess
from functools import partial

import pytest

from journeys import check_fs, check_hourly, check_kept, check_spark, check_tools, keep_numbers
from servers import docker_engine
from strangers import admitting, java_listeners, status_of_page
from support import eventually, harness, mask_files, saved

UP = ["cluster", "up", "--provider", "docker", "--memory", 12]

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def engine(request, tmp_path_factory):
    with docker_engine.running(request, tmp_path_factory.mktemp("docker")) as running:
        yield running


@pytest.fixture(scope="module")
def run(engine):
    run = partial(harness, inside=engine[1])
    try:
        run(*UP, "--workers", 2)
        yield run
    finally:
        run("cluster", "destroy", "--yes")


@pytest.fixture(scope="module")
def kept(run, tmp_path_factory):
    return keep_numbers(run, tmp_path_factory.mktemp("kept"))


def by_service(client):
    return {each.labels["com.docker.compose.service"]: each for each in client.containers.list()}


def states(client):
    return {name: each.health for name, each in by_service(client).items()}


def test_without_an_engine_it_points_to_the_native_provider(tmp_path):
    done = harness(*UP, status=2, DOCKER_HOST=f"unix://{tmp_path}/none", HARNESS_HOME=tmp_path)
    assert "No Docker engine answers" in done.stderr
    assert "native provider" in done.stderr


def test_without_the_right_to_use_the_engine_it_says_so(engine, tmp_path):
    socket = os.environ["DOCKER_HOST"].removeprefix("unix://")
    os.chown(socket, 1, 1)
    try:  # in a user namespace, root has no power over another user's socket
        done = harness(*UP, status=2, inside=["unshare", "--map-root-user"], HARNESS_HOME=tmp_path)
    finally:
        os.chown(socket, 0, 0)
    assert "no right to use the Docker engine" in done.stderr


def test_uploads_and_queries_work_from_the_host(run, kept):
    check_kept(run, kept)


def test_the_real_hourly_files_are_verified_on_two_workers(run, tmp_path):
    environment = check_hourly(run, tmp_path)["environment"]
    assert (environment["provider"], environment["workers"]) == ("docker", 2)


def test_fs_sees_the_users_files(run, tmp_path):
    check_fs(run, tmp_path)


def test_the_tools_work_from_the_host(run, tmp_path):
    check_tools(run, tmp_path)


def test_spark_runs_in_a_container_of_its_own(run, kept, tmp_path):
    check_spark(run, kept, tmp_path)


def test_the_containers_are_closed_and_share_one_image(engine, run):
    containers = [each.attrs for each in engine[0].containers.list()]
    assert len(containers) == 8
    assert len({each["Image"] for each in containers}) == 1
    assert {each["Config"]["User"] for each in containers} == {"10001:10001"}
    assert not any(each["HostConfig"]["Privileged"] for each in containers)
    assert {mount["Type"] for each in containers for mount in each["Mounts"]} == {"volume"}


def test_the_containers_serve_only_the_owner_and_on_loopback(engine, run):
    listening = java_listeners(inside := engine[1])
    assert ("127.0.0.1", 10000) in listening
    assert {host for host, _ in listening} == {"127.0.0.1"}
    assert admitting(listening, inside) == []
    assert status_of_page("localhost:9870", {}, inside) < 400
    assert status_of_page("localhost:9870", {"Host": "other.example"}, inside) == 403


def test_status_and_logs_ask_the_engine(engine, run):
    eventually(lambda: set(states(engine[0]).values()) == {"healthy"})
    services = json.loads(run("cluster", "status", "--json").stdout)["services"]
    assert {(each["health"], each["container"]) for each in services} == {("healthy", "healthy")}
    assert sum(each["cpu_seconds"] for each in services) > 0
    shown = run("cluster", "logs", "datanode", "--lines", 100_000).stdout
    assert shown.count("Starting DataNode with") == 2


def test_down_and_plain_compose_keep_the_data(engine, run, kept):
    client, inside = engine
    run("cluster", "down")
    assert states(client) == {}
    folder = os.environ["HARNESS_HOME"] + "/docker"
    for arguments in (["down"], ["up", "-d", "--wait"]):  # `down` removes the containers too
        subprocess.run([*inside, "docker-compose", *arguments], cwd=folder, check=True)
    assert "nothing changed" in run("cluster", "up").stderr
    check_kept(run, kept)


def test_a_health_check_fails_when_its_work_does(engine, run):
    by_name = by_service(engine[0])
    by_name["namenode"].kill()
    for name in ("datanode1", "hiveserver2"):
        check = by_name[name].attrs["Config"]["Healthcheck"]["Test"][1]
        assert by_name[name].exec_run(["timeout", "15", "sh", "-c", check]).exit_code != 0


def test_up_repairs_it_and_one_worker_fewer_keeps_the_data(engine, run, kept):
    run("cluster", "up", "--workers", 1)
    check_kept(run, kept)
    assert len(engine[0].containers.list(all=True)) == 6
    assert len(engine[0].volumes.list()) == 3


def test_destroy_leaves_nothing_in_the_engine(engine, run):
    client = engine[0]
    run("cluster", "destroy", "--yes")
    assert client.containers.list(all=True) == client.volumes.list() == []
    assert [image.tags for image in client.images.list()] == [["base:latest"]]


def test_postgres_runs_in_a_container_and_its_password_stays_out_of_the_image(
    engine, run, tmp_path
):
    run(*UP, "--metastore", "postgres")
    numbers = keep_numbers(run, tmp_path)
    run("cluster", "down")
    run("cluster", "up")
    check_kept(run, numbers)
    eventually(lambda: states(engine[0])["postgres"] == "healthy")
    listed = engine[0].containers.list()[0].exec_run(["ls", "/harness/nodes/local"]).output
    assert b"conf" in listed
    assert b"metastore.env" not in listed


def test_partitions_move_to_a_store_in_a_container(engine, run, tmp_path):
    run(*UP, "--with", "s3")
    numbers = keep_numbers(run, tmp_path)
    name = run("sql", "-e", "SHOW TABLES IN harness LIKE 'numbers__partitioned__%'").stdout.strip()
    moved = run("tier", "move", "--table", f"harness.{name}", "--keep-newest", 1, "--grace", "1s")
    assert "Moved 2 partitions" in moved.stdout
    check_kept(run, numbers)
    eventually(lambda: states(engine[0])["s3"] == "healthy")
    listed = engine[0].containers.list()[0].exec_run(["ls", "/harness/nodes/local"]).output
    assert b"s3.env" not in listed


def test_the_cluster_gains_trino_and_keeps_its_tables(engine, run, tmp_path):
    run("cluster", "destroy", "--yes")
    run(*UP)
    kept = keep_numbers(run, tmp_path)
    run(*UP, "--with", "trino")
    eventually(lambda: set(states(engine[0]).values()) == {"healthy"})
    assert "trino" in states(engine[0])
    check_kept(run, kept)
    source = mask_files(tmp_path / "files", ["2020/02/17 07:00:04"])
    run(
        *("bench", "--dataset", "twmask", "--source", source, "--engine", "trino"),
        *("--layouts", "text,iceberg", "--runs", 1, "--out", "run"),
    )
    assert {x["answer"] for x in saved(tmp_path / "run")["measurements"]} == {"verified"}
