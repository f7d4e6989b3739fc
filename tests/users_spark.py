"""A user's own Spark 4, on the cluster's metastore, whose port the fixture `with_trino` opens."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from support import CHECKOUT, metastore_port

PYTHON = CHECKOUT / ".tools/spark4/bin/python"  # Spark 3 cannot talk to the metastore of Hive 4


@contextmanager
def started(cluster, home, scratch, settings):
    """Yield a function that evaluates a line of Python, in which `spark` is the session."""
    if not (PYTHON.exists() and shutil.which("java")):
        pytest.skip("Spark 4 or Java is missing. `.ci/tools spark` installs them.")
    (scratch / "spark-defaults.conf").write_text("".join(f"{x} {y}\n" for x, y in settings.items()))
    shutil.copy(home / ".client/hdfs-site.xml", scratch)
    default = "<property><name>fs.defaultFS</name><value>hdfs://harness</value></property>"
    (scratch / "core-site.xml").write_text(f"<configuration>{default}</configuration>")
    libraries = ",".join(
        f"file://{home}/nodes/local/stack/lib/{x}/*.jar" for x in ("hive", "hadoop")
    )
    own = {
        "HADOOP_CONF_DIR": str(scratch),
        "SPARK_CONF_DIR": str(scratch),
        "HADOOP_USER_NAME": cluster.user,
        "SPARK_LOCAL_IP": "127.0.0.1",
    }
    with subprocess.Popen(
        [
            PYTHON,
            CHECKOUT / "tests/cluster/spark_session.py",
            f"thrift://{cluster.hive.host}:{metastore_port(cluster)}",
            libraries,
        ],
        env=os.environ | own | {"PYSPARK_PYTHON": str(PYTHON)},
        cwd=scratch,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:

        def ask(code):
            print(json.dumps(code), file=process.stdin, flush=True)
            answer = json.loads(
                next(x for x in process.stdout if "ANSWER " in x).partition("ANSWER ")[2]
            )
            if "error" in answer:
                raise RuntimeError(answer["error"])
            return answer["value"]

        yield ask
