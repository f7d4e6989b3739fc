"""A released harness, run from git's history, and the files that it stores."""

import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
import yaml

from harness.cluster import manifest
from harness.maintain.tier import journal
from support import CHECKOUT

# Each release, with the class of its own that points a partition at another folder.
RELEASES = {
    "d57f43c": "harness.tiering.metastore.Table",
    "a084c70": "harness.connect.catalog.HiveCatalog",
}
STORED = CHECKOUT / "tests/released"
QUERY = "SELECT day, sum(n) FROM sales WHERE n > 1 GROUP BY day"
MOVE = ("tier", "move", "--table", "default.sales", "--keep-newest", "1", "--grace", "1s")
# Prints each command with its arguments, and the spellings and defaults of its options.
SURFACE = """
import json, typer
from harness.cli.main import app
def walk(name, command):
    for each, below in getattr(command, "commands", {}).items():
        yield from walk(f"{name} {each}", below)
    options = [x for x in command.params if x.param_type_name == "option"]
    yield name, {
        "arguments": [x.name for x in command.params if x not in options],
        "required": [x.name for x in command.params if x.required],
        "options": {flag: str(x.default) for x in options for flag in x.opts + x.secondary_opts},
    }
print(json.dumps(dict(walk("harness", typer.main.get_command(app))), indent=1))
"""
# Dies as by a power cut, once the first partition points at its copy.
DIES_IN_MID_MOVE = """
import os, pkgutil, sys
from harness.cli.main import main
Table = pkgutil.resolve_name(sys.argv.pop(1))
point = Table.point
Table.point = lambda *given: (point(*given), os.kill(os.getpid(), 9))
main()
"""


def python(code, *arguments, status=0):
    """With the harness of that folder, and today's libraries."""
    done = subprocess.run(
        [sys.executable, "-P", *map(str, arguments)],
        env=os.environ | {"PYTHONPATH": str(code)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def unpacked(commit, folder):
    packed = subprocess.run(["git", "-C", CHECKOUT, "archive", commit], capture_output=True)
    if packed.returncode:
        pytest.skip(f"this checkout lacks the commit {commit}")
    with tarfile.open(fileobj=io.BytesIO(packed.stdout)) as archive:
        archive.extractall(folder, filter="data")
    return folder


def use(commit, code, home):
    """Starts a cluster, works on it, and leaves one file of each stored format in `stored/`."""

    def run(*arguments):
        python(code, "-m", "harness", *arguments)

    run("cluster", "up", "--port-offset", 3300, "--memory", 8, "--with", "s3")
    Path("sales.csv").write_text(
        "day,n\n" + "".join(f"2024-01-0{n % 2 + 1},{n}\n" for n in range(9))
    )
    Path("q.sql").write_text(f"{QUERY};\n")
    run("init", "sales.csv", "--queries", "q.sql", "--out", "sales")
    chosen = ("--dataset", "./sales", "--layouts", "text,parquet")
    run("bench", *chosen, "--out", "run")
    run("stress", *chosen, "--users", 1, "--duration", "3s", "--out", "run")
    run(
        *("sql", "-e"),
        "CREATE TABLE default.sales (n INT) PARTITIONED BY (day STRING); "
        "INSERT INTO default.sales SELECT n, CAST(day AS STRING) FROM harness.sales__text",
    )
    run("init", "--table", "default.sales", "--queries", "q.sql", "--out", "table")
    cluster = manifest.require()
    reached = {
        "format": 1,
        "hiveserver2": {"host": cluster.hive.host, "port": cluster.hive.port},
        "webhdfs": cluster.service("namenode").web,
        "user": cluster.user,
        "database": "outside",
    }
    Path("cluster.yaml").write_text(yaml.safe_dump(reached))
    run("load", "--dataset", "./table", "--layouts", "parquet", "--cluster", "cluster.yaml")
    python(code, "-c", DIES_IN_MID_MOVE, RELEASES[commit], *MOVE, status=-9)
    _keep(Path("stored"), code, home)
    if commit != "d57f43c":  # which had neither a survey nor compaction
        _keep_maintenance(Path("stored"), code)


def _keep_maintenance(folder, code):
    def run(*arguments):
        return python(code, "-m", "harness", *arguments)

    insert = "INSERT INTO default.small VALUES (1)"
    run("sql", "-e", f"CREATE TABLE default.small (n INT); {insert}; {insert}")
    (folder / "survey.json").write_text(run("survey", "--database", "default", "--json"))
    run("compact", "--table", "default.small", "--grace", "1s", "--yes")
    kept = manifest.require().hdfs().read(journal.path("default.small"))
    (folder / "compaction.json").write_bytes(kept)


def _keep(folder, code, home):
    hdfs, layout = manifest.require().hdfs(), "/harness/sales/parquet"
    for name in ("sales", "table"):
        drafted = shutil.copytree(name, folder / name) / "workload.yaml"
        drafted.write_text(drafted.read_text().replace(str(Path.cwd()), ".."))
    for name in ("run/result.json", "run/stress.json", "cluster.yaml", "sales.csv"):
        shutil.copy(name, folder)
    (receipt,) = (name for name in hdfs.names(layout) if name.endswith(".json"))
    (folder / "receipt.json").write_bytes(hdfs.read(f"{layout}/{receipt}"))
    (folder / "journal.json").write_bytes(hdfs.read(journal.path("default.sales")))
    described = (home / "cluster.json").read_text().replace(str(home), "/cluster")
    (folder / "cluster.json").write_text(json.dumps(json.loads(described), indent=1))
    (folder / "commands.json").write_text(python(code, "-c", SURFACE))
