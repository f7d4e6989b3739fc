"""Runs the playbooks in `ansible/`."""

import contextlib
import os
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import ansible_runner
import psutil

from harness import paths, progress
from harness.cluster.manifest import Options
from harness.connect import s3
from harness.errors import InputError, UnavailableError

FAILURES = {"runner_on_failed", "runner_item_on_failed", "runner_on_unreachable"}
VALIDATION = "ansible.builtin.validate_argument_spec"
MARK = "HARNESS_PLAYBOOK"


@dataclass
class PlaybookOutcome:
    changed: bool = False
    items: list[dict[str, Any]] = field(default_factory=list)  # of the tasks that loop
    failures: list[str] = field(default_factory=list)


def run(playbook: str, title: str, options: Options, **variables: object) -> PlaybookOutcome:
    project, outcome = paths.assets() / "ansible", PlaybookOutcome()
    # `logs` holds no lock, so it has its own folder and never clears another command's files.
    scratch = paths.home() / (".ansible-logs" if playbook == "logs.yml" else ".ansible-run")
    inventory = Path(options.inventory or project / "inventory.yml")
    if not inventory.exists():
        raise InputError(f"The cluster's inventory, {inventory}, is gone. Put it back.")
    _clear(scratch)
    scratch.mkdir(mode=0o700)
    try:
        with progress.step(title) as update:
            runner = ansible_runner.run(
                private_data_dir=str(scratch),
                project_dir=str(project),
                playbook=playbook,
                inventory=str(inventory),
                extravars={f"harness_{name}": value for name, value in options} | variables,
                envvars=_environment(project, scratch, remote=bool(options.inventory)),
                event_handler=partial(_listen, update, outcome),
                cancel_callback=lambda: False,  # otherwise the runner sets signal handlers
                settings={"pexpect_timeout": 0.2},
                quiet=True,
            )
            if runner.rc is None:
                raise UnavailableError("Ansible was killed. Check the free memory, and try again.")
            if runner.rc:
                with runner.stdout as output:
                    ending = output.read()[-2000:].strip()
                raise UnavailableError(next(iter(outcome.failures), ending))
        outcome.changed = any(runner.stats["changed"].values())
        return outcome
    finally:
        _clear(scratch)


def destroy(options: Options, nodes: list[str] | None) -> None:
    title = f"Removing {', '.join(nodes)}" if nodes else "Destroying the cluster"
    run("destroy.yml", title, options, **({"harness_only": nodes} if nodes else {}))


def _environment(project: Path, scratch: Path, remote: bool) -> dict[str, str]:
    folders = ["ANSIBLE_LOCAL_TEMP", "TMPDIR"]
    if not remote:  # other hosts lack this folder, and its path may be too long for SSH's sockets
        folders += ["ANSIBLE_HOME", "ANSIBLE_REMOTE_TEMP"]
    return dict.fromkeys(folders, str(scratch)) | {
        "ANSIBLE_CONFIG": str(project / "ansible.cfg"),
        "ANSIBLE_NOCOLOR": "1",
        "HARNESS_HOME": str(paths.home()),
        "HARNESS_CACHE": str(paths.cache()),
        "LC_ALL": "C.UTF-8",
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]),
        "PYTHONWARNINGS": "ignore",
        MARK: str(scratch),
        **dict.fromkeys(s3.VARIABLES, ""),  # no service may inherit the object store's keys
    }


def _listen(update: Callable[[str], None], outcome: PlaybookOutcome, event: Any) -> bool:
    details = event.get("event_data", {})
    if event["event"] == "runner_on_start" and details["task_action"] != VALIDATION:
        update(details["task"])
    elif event["event"] in FAILURES:
        outcome.failures.append(_failure(event["event"], details))
    elif event["event"] == "runner_item_on_ok":
        outcome.items.append(details["res"])
    return event["event"] == "playbook_on_stats"  # whether the runner stores the event


def _failure(kind: str, details: dict[str, Any]) -> str:
    host, result = details["host"], details["res"]
    cause = result.get("stderr") or result.get("msg") or details["task"]
    if kind == "runner_on_unreachable":
        return f"Cannot reach {host}: {cause}\nSSH must log in to that host without a prompt."
    return cause if host in ("local", "localhost") else f"On {host}: {cause}"


def _clear(scratch: Path) -> None:
    """End what an interrupted run left behind, such as a download, and delete its files."""
    for process in psutil.process_iter(["environ"]):
        if (process.info["environ"] or {}).get(MARK) == str(scratch):
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
    shutil.rmtree(scratch, ignore_errors=True)
