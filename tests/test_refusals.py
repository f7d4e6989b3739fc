"""Bad input is refused with its cause, before a cluster is started."""

import logging
import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness.cluster import health, keys, lifecycle, manifest, playbook
from harness.cluster.providers.native import Native
from harness.errors import HarnessError
from support import CHECKOUT, HEADER, in_process, mask_files, mask_row

TWMASK = ["bench", "--dataset", "twmask"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["bench"], "twmask: Face masks"),
        (["bench", "--dataset", "nope"], "There is no data set 'nope'"),
        ([*TWMASK, "--layouts", "orc"], "Choose from: text, compacted"),
        ([*TWMASK, "--queries", "nope"], "There is no query 'nope'"),
        ([*TWMASK, "--engine", "llap"], "Choose from: tez, mr"),
        ([*TWMASK, "--param", "day=17.2.2020"], "like 2020-02-17"),
        ([*TWMASK, "--param", "dya=2020-02-17"], "There is no parameter 'dya'"),
        ([*TWMASK, "--param", "day"], "NAME=VALUE"),
        ([*TWMASK, "--max-rejects", "5"], "0.05 or 5%"),
        ([*TWMASK, "--source", "absent.zip"], "absent.zip does not exist"),
        ([*TWMASK, "--source", "x", "--scale", "full"], "cannot go with --source"),
        ([*TWMASK, "--source", ".", "--out", "here"], "lies in the source"),
        (["cluster", "status"], "harness cluster up"),
        pytest.param(
            ["cluster", "up", "--memory", "4"], "Too little memory", marks=pytest.mark.thorough
        ),
        pytest.param(
            ["cluster", "up", "--memory", "8", "--workers", "4"],
            "Ask for fewer --workers",
            marks=pytest.mark.thorough,
        ),
        pytest.param(
            ["cluster", "up", "--inventory", "hosts.ini"],
            "one host in the group `master`",
            marks=pytest.mark.thorough,
        ),
        (["cluster", "up", "--inventory", "hosts.ini", "--workers", "2"], "neither --workers"),
    ],
)
def test_a_bad_command(arguments, message, tmp_path):
    (tmp_path / "hosts.ini").write_text("[workers]\n127.0.0.1\n")
    assert message in in_process(*arguments, status=2, HARNESS_HOME=tmp_path / "home").stderr


@pytest.mark.thorough
def test_a_home_too_long_for_javas_options_is_refused(tmp_path):
    home = tmp_path / ("a" * 200) / ("b" * 200)
    assert "shorter path" in in_process("cluster", "up", status=2, HARNESS_HOME=home).stderr


def test_too_many_rejects_stop_the_run_before_it_loads(tmp_path):
    source, home = mask_files(tmp_path / "masks", ["2020/02/17 07:00:04"]), tmp_path / "home"
    (source / "torn.csv").write_text(f"{HEADER}\n{mask_row(1, '2020/0')}\n")
    done = in_process(*TWMASK, "--source", source, "--out", "out", status=2, HARNESS_HOME=home)
    assert "torn.csv, line 2: dt is not a time" in done.stderr
    assert (tmp_path / "out/rejects.csv").read_text().splitlines()[1].startswith("torn.csv,2,dt ")
    assert not (home / "cluster.json").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([*TWMASK, "--cluster", "absent.yaml", "--out", "file/run"], "file is not a folder"),
        ([*TWMASK, "--source", "absent", "--out", "taken"], "report.html: it is a folder"),
        ([*TWMASK, "--out", f"new/{'x' * 300}"], "File name too long"),
        (["stress", "--dataset", "twmask", "--cluster", "x", "--out", "/proc/run"], "/proc/run"),
        (["init", "absent.csv", "--out", "file/new"], "file is not a folder"),
        (["report", "absent", "--out", "taken"], "it is a folder"),
        (["report", "--history", "absent", "--out", "file/a.html"], "file is not a folder"),
        (["compare", "absent", "absent", "--out", "file/a.md"], "file is not a folder"),
        (["inspect", "--dataset", "twmask", "--rejects", "file/a.csv"], "another --rejects"),
    ],
)
def test_an_output_that_cannot_be_written_is_found_first(arguments, cause, tmp_path):
    Path("file").touch()
    Path("taken/report.html").mkdir(parents=True)
    refusal = in_process(*arguments, status=2, HARNESS_HOME=tmp_path / "home").stderr
    assert refusal.startswith("Error: Cannot write")
    assert cause in refusal
    assert sorted(map(str, Path().iterdir())) == ["file", "taken"]


@pytest.mark.parametrize("arguments", [["bench"], ["bench", "--out", "a/b"], ["load"]])
def test_a_refused_run_leaves_no_folder(arguments, tmp_path):
    source = ["--dataset", "twmask", "--source", "absent"]
    in_process(*arguments, *source, status=2, HARNESS_HOME=tmp_path / "home")
    assert list(Path().iterdir()) == [Path("home")]


@pytest.mark.thorough
def test_a_start_is_not_done_before_the_cluster_works(monkeypatch, tmp_path, capsys):
    def never_healthy(_cluster):
        raise HarnessError("unhealthy")

    site = "- {hosts: localhost, gather_facts: false}"  # which succeeds, and starts nothing
    use_playbook(site, monkeypatch, tmp_path)
    monkeypatch.setattr(manifest, "require", lambda: None)
    monkeypatch.setattr(health, "wait_until_healthy", never_healthy)
    with pytest.raises(HarnessError, match="unhealthy"):
        lifecycle.up()
    assert "Starting the cluster: done" not in capsys.readouterr().err


def test_a_playbook_that_is_killed_is_not_done(monkeypatch, tmp_path, capsys):
    use_playbook("", monkeypatch, tmp_path)
    Path("ansible-playbook").write_text("#!/bin/sh\nkill -9 $$")
    Path("ansible-playbook").chmod(0o700)
    monkeypatch.setattr("sys.executable", str(tmp_path / "python"))  # it is looked for beside this
    with pytest.raises(HarnessError, match="Ansible was killed"):
        playbook.run("site.yml", "Starting", manifest.Options())
    assert "done" not in capsys.readouterr().err


def test_a_playbook_runs_in_any_thread_without_the_keys_and_changes_no_setting(
    monkeypatch, tmp_path
):
    def settings():
        handlers = list(map(signal.getsignal, (signal.SIGINT, signal.SIGTERM)))
        return handlers, dict(os.environ), logging.root.level, list(logging.root.handlers)

    task = {"assert": {"that": "not lookup('env', 'HARNESS_S3_SECRET_KEY')"}}
    site = [{"hosts": "localhost", "gather_facts": False, "tasks": [task]}]
    use_playbook(str(site), monkeypatch, tmp_path)
    monkeypatch.setenv("HARNESS_S3_SECRET_KEY", "made-up")
    monkeypatch.setattr(manifest, "require", lambda: None)
    monkeypatch.setattr(health, "wait_until_healthy", lambda _: None)
    monkeypatch.setattr(keys, "install", lambda *_: None)
    before = settings()
    lifecycle.up(prove=False)
    with ThreadPoolExecutor() as pool:
        pool.submit(playbook.run, "site.yml", "Starting", manifest.Options()).result()
    assert settings() == before


def test_the_files_are_written_again_only_after_a_change(monkeypatch, tmp_path):
    def start(**options):
        Native(manifest.Options(**options)).start()

    use_playbook("", monkeypatch, tmp_path)
    ran = []
    monkeypatch.setattr(
        playbook, "run", lambda name, *_: ran.append(name) or playbook.PlaybookOutcome()
    )
    start()
    start()
    start(memory_mb=9000)
    (tmp_path / "cluster.json").write_text("edited")
    start(memory_mb=9000)
    assert ran == ["site.yml", "start.yml", "site.yml", "site.yml"]


def use_playbook(site, monkeypatch, folder):
    (folder / "ansible").mkdir()
    (folder / "ansible/library").symlink_to(CHECKOUT / "ansible/library")
    (folder / ".client").mkdir()
    (folder / "ansible/site.yml").write_text(site)
    (folder / "ansible/inventory.yml").write_text("all: {}")
    monkeypatch.setattr("harness.paths.assets", lambda: folder)
    monkeypatch.setenv("HARNESS_HOME", str(folder))


@pytest.mark.fault
@pytest.mark.thorough
def test_every_problem_of_the_machine_is_named_at_once(tmp_path):
    home = tmp_path / "my 叢集"
    (home / "nodes/local").mkdir(parents=True)
    (home / "nodes/local/thesis.txt").write_text("mine")
    with socket.create_server(("127.0.0.1", 13500)):
        done = in_process("cluster", "up", "--port-offset", 3500, status=2, HARNESS_HOME=home)
    for problem in ("cannot take the ' '", "13500 (hiveserver2_main)", "holds other files"):
        assert problem in done.stderr
    in_process("cluster", "destroy", "--yes", HARNESS_HOME=home)
    assert (home / "nodes/local/thesis.txt").read_text() == "mine"
