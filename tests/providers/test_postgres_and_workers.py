import json
import os
import subprocess
from functools import partial

import pytest
import requests

from journeys import check_hourly, check_kept, keep_numbers
from support import command_lines, harness, kill, processes_of

NAMENODE = "http://localhost:13470"

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def own_home(tmp_path_factory):
    return tmp_path_factory.mktemp("postgres")


@pytest.fixture(scope="module")
def run(own_home):
    run = partial(harness, HARNESS_HOME=own_home)
    try:
        run("cluster", "up", "--metastore", "postgres", "--port-offset", 3600, "--memory", 16)
        yield run
    finally:
        run("cluster", "destroy", "--yes")


@pytest.fixture(scope="module")
def kept(run, tmp_path_factory):
    return keep_numbers(run, tmp_path_factory.mktemp("kept"))


def copies():
    report = requests.get(f"{NAMENODE}/fsck?ugi=harness&path=/harness").text
    return float(report.partition("Average block replication:")[2].split()[0])


def test_the_real_hourly_files_are_verified_with_postgres(run, tmp_path):
    assert check_hourly(run, tmp_path)["environment"]["metastore"] == "postgres"


def test_the_password_is_needed_and_stands_in_one_private_file(run, own_home):
    node = own_home / "nodes/local"
    password = (node / "metastore.env").read_text().strip().partition("=")[2]
    assert (node / "metastore.env").stat().st_mode & 0o777 == 0o600
    found = subprocess.run(["grep", "-rlF", "-f-", own_home], input=password, text=True, stdout=-1)
    assert found.stdout.split() == [str(node / "metastore.env")]
    assert not any(password in line for line in command_lines(own_home).values())
    assert password not in requests.get("http://localhost:13602/conf").text

    def count_databases(password):
        psql = [node / "postgres/bin/psql", "-XAt", "-hlocalhost", "-p19032", "-Uharness"]
        query = ["-c", """SELECT count(*) FROM "DBS" WHERE "NAME" = 'default'""", "metastore"]
        environment = os.environ | {"PGPASSWORD": password}
        return subprocess.run([*psql, *query], env=environment, capture_output=True, text=True)

    assert count_databases(password).stdout == "1\n"
    assert "password authentication failed" in count_databases("guess").stderr


def test_the_metastore_cannot_be_swapped_under_the_data(run):
    assert "Destroy it first" in run("cluster", "up", "--metastore", "derby", status=2).stderr


@pytest.mark.fault
def test_up_repairs_a_killed_postgres(run, kept, own_home):
    kill(own_home, "postgres")
    services = json.loads(run("cluster", "status", "--json", status=2).stdout)["services"]
    assert (services[0]["name"], services[0]["health"]) == ("postgres", "down")
    run("cluster", "up")
    check_kept(run, kept)


def test_more_workers_get_copies_and_fewer_keep_the_data(run, kept, own_home):
    run("clean", "--dataset", "twmask")
    run("cluster", "down")
    assert processes_of(own_home) == []
    run("cluster", "up", "--workers", 4)
    assert copies() == 3
    check_kept(run, kept)

    # Three copies on four workers: the one that stays lacks a quarter of these.
    for number in range(20):
        requests.put(f"{NAMENODE}/webhdfs/v1/loose/{number}?op=CREATE&user.name=harness", b"kept")
    run("cluster", "up", "--workers", 1)
    assert copies() == 1
    assert [node.name for node in (own_home / "nodes").iterdir()] == ["local"]
    loose = [requests.get(f"{NAMENODE}/webhdfs/v1/loose/{n}?op=OPEN").text for n in range(20)]
    assert loose == ["kept"] * 20
    check_kept(run, kept)
