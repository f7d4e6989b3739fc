"""Copies the object store's keys into Hadoop's credential store, and tests them."""

import re
import subprocess
from pathlib import Path

from harness import progress
from harness.cluster import client
from harness.cluster.manifest import Managed
from harness.connect import s3
from harness.errors import InputError, UnavailableError

KEYS_FOLDER = "/harness-keys"
KEYS_TESTED = f"{KEYS_FOLDER}/proved"


def install(cluster: Managed, given: list[str]) -> None:
    hdfs, is_own = cluster.hdfs(), cluster.options.s3 == "own"
    if not cluster.options.s3 or (hdfs.exists(KEYS_TESTED) and (is_own or not given)):
        return
    keys = cluster.generated_keys() if is_own else given
    require_both(keys)
    with progress.step("Storing and testing the keys of the object store"):
        hdfs.delete(f"{KEYS_FOLDER}/s3.jceks")
        jar = client.jar_of(str(Path(__file__).with_name("Keys.java")))
        command = client.command(cluster, "job", [str(jar), "Keys", f"{cluster.bucket}/"])
        done = subprocess.run(command, input="\n".join(keys), capture_output=True, text=True)
        if done.returncode:
            thrown = re.search(r"Exception in thread \S+ (.*)", done.stderr)
            cause = thrown[1] if thrown else done.stderr
            for key in keys:
                cause = cause.replace(key, "…")
            remedy = "See `harness cluster logs s3`." if is_own else "Check --s3 and the keys."
            kind = UnavailableError if is_own else InputError
            raise kind(f"Cannot list {cluster.bucket}: {cause[:400]}\n{remedy}")
        hdfs.write(KEYS_TESTED, b"")


def have_worked(cluster: Managed) -> bool:
    client.require_running(cluster)
    return cluster.hdfs().exists(KEYS_TESTED)


def require_both(keys: list[str]) -> None:
    if len(keys) != len(s3.VARIABLES):
        raise InputError(f"The store needs its keys. Set {' and '.join(s3.VARIABLES)} and retry.")
