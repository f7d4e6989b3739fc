"""What several test files need: the command line, and small files of known content."""

import io
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, nullcontext, redirect_stderr, redirect_stdout, suppress
from functools import partial
from itertools import chain
from pathlib import Path

import psutil
import pytest
import yaml

from harness.cli import children
from harness.cli.main import main
from harness.cluster import lock
from harness.cluster.target import OwnCluster
from harness.cluster.workspace import HadoopWorkspace
from harness.layouts import clean
from harness.run import wiring
from harness.sources import locations

CHECKOUT = Path(__file__).parent.parent
HEADER = ",".join(
    [
        *("醫事機構代碼", "醫事機構名稱", "醫事機構地址", "醫事機構電話"),
        *("成人口罩剩餘數", "兒童口罩剩餘數", "來源資料時間"),
    ]
)
# Runs the command, and dies as by a power cut once a method has returned for the first time.
KILLED_AFTER = """
import os, pkgutil, sys
from harness.cli.main import main
owner, _, name = sys.argv.pop(1).rpartition(".")
owner = pkgutil.resolve_name(f"harness.{owner}")
method = getattr(owner, name)
setattr(owner, name, lambda *given, **named: (method(*given, **named), os.kill(os.getpid(), 9)))
main()
"""


def shared(name):
    path = CHECKOUT.parent / "shared/data" / name
    if not path.exists():
        pytest.skip(f"the real files are not at ../shared/data/{name}")
    return path


def command(*arguments):
    return [sys.executable, "-m", "harness", *map(str, arguments)]


def harness(*arguments, status=0, input="", inside=(), **environment):
    """Run the command as a user would. No outcome may show a traceback."""
    done = subprocess.run(
        [*inside, *command(*arguments)],
        env=os.environ | {name: str(value) for name, value in environment.items()},
        input=input,
        capture_output=True,
        text=True,
        timeout=1200,
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stdout + done.stderr
    return done


def killed_at(method, *arguments):
    done = subprocess.run([sys.executable, "-c", KILLED_AFTER, method, *arguments])
    assert done.returncode == -signal.SIGKILL, method


def in_process(*arguments, status=0, **environment):
    """As `harness`, without the second that a new Python takes. For commands that start nothing."""
    out, err = io.StringIO(), io.StringIO()
    with pytest.MonkeyPatch.context() as patch, redirect_stdout(out), redirect_stderr(err):
        patch.setattr(sys, "argv", ["harness", *map(str, arguments)])
        patch.setattr(children, "guarded", nullcontext)
        for name, value in environment.items():
            patch.setenv(name, str(value))
        with pytest.raises(SystemExit) as ended:
            main()
    assert (ended.value.code or 0) == status, out.getvalue() + err.getvalue()
    return subprocess.CompletedProcess(arguments, status, out.getvalue(), err.getvalue())


def only_table(workload, path=None):
    (files,) = locations.source_files(workload, path)
    return files


@contextmanager
def loaded(workload, source, out, **options):
    """On the harness's own cluster. Afterwards it has its containers back."""
    job = wiring.wire(wiring.JobRequest(workload, source, **options), OwnCluster())
    with lock.exclusive("test"):
        with job.workspace.in_use():
            ready = job.set_up(out)
        yield ready


def clear(cluster, prefixes):
    workspace = HadoopWorkspace(lambda: cluster)
    clean.clear(workspace, wiring.FORMATS["text"](workspace), cluster, prefixes)


@contextmanager
def started(*arguments):
    """The command, running. A job in the background would inherit a shell's deafness to Ctrl-C."""
    hear_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command(*arguments), preexec_fn=hear_ctrl_c) as running:
        try:
            yield running
        finally:
            running.kill()


def saved(folder):
    return json.loads((folder / "result.json").read_text())


def eventually(condition, seconds=180, pause=0.2):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(pause)


def mask_row(number, dt="2020/02/17 07:00:04"):
    return f"{number:010d},藥局{number},臺北市{number}號,(02)1234,{number},{2 * number},{dt}"


def mask_files(folder, times, outlets=20):
    folder.mkdir(parents=True, exist_ok=True)
    for index, dt in enumerate(times):
        lines = [HEADER, *(mask_row(number, dt) for number in range(1, outlets + 1))]
        (folder / f"{index}.csv").write_text("\n".join(lines) + "\n")
    return folder


def workload(folder, columns, queries=None, layouts=None, **more):
    (folder / "queries").mkdir(parents=True, exist_ok=True)
    definition = {
        "format": 1,
        "name": folder.name,
        "columns": columns,
        "layouts": {"text": {"format": "text"}} | (layouts or {}),
    }
    (folder / "workload.yaml").write_text(yaml.safe_dump(definition | more, sort_keys=False))
    for name, sql in (queries or {}).items():
        (folder / "queries" / f"{name}.sql").write_text(sql)
    return folder


def metastore_port(cluster):
    """HiveServer2 serves the metastore there if the cluster has Trino."""
    return 9083 + cluster.options.port_offset


def processes_of(home):
    def is_ours(process):
        return (process.info["environ"] or {}).get("HARNESS_NODE", "").startswith(f"{home}/")

    return list(filter(is_ours, psutil.process_iter(["environ"])))


def ask_each(home, question):
    """Each process's answer. A task may end at any moment, and then gives none."""
    answers = {}
    for process in processes_of(home):
        with suppress(psutil.NoSuchProcess):
            answers[process] = question(process)
    return answers


def command_lines(home):
    return ask_each(home, lambda process: " ".join(process.cmdline()))


def listening_addresses(home):
    sockets = chain(*ask_each(home, psutil.Process.net_connections).values())
    return {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN}


def java_listeners_of(home):
    def of_java(process):
        return process.net_connections() if process.name() == "java" else []

    sockets = chain(*ask_each(home, of_java).values())
    return [tuple(each.laddr) for each in sockets if each.status == psutil.CONN_LISTEN]


def kill(home, service=None):
    """SIGKILL for one service of a native cluster, or for all its processes at once."""
    victims = processes_of(home)
    if service:
        victims = [
            process
            for process in victims
            if process.info["environ"].get("SUPERVISOR_PROCESS_NAME") == service
            and "supervisor.supervisord" in process.parent().cmdline()
        ]
        assert len(victims) == 1
    for process in victims:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    eventually(lambda: not set(victims) & set(processes_of(home)))


def playbook(name, home, tags="all", **variables):
    program = Path(sys.executable).with_name("ansible-playbook")
    with tempfile.TemporaryDirectory() as scratch:
        done = subprocess.run(
            [program, name, "--tags", tags, "-e", json.dumps(variables)],
            cwd=CHECKOUT / "ansible",
            env=os.environ | {"HARNESS_HOME": str(home), "ANSIBLE_HOME": scratch},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr
    return done.stdout
