"""A cluster outside UTC, with filters and masks, a trash, encryption, and three DataNodes."""

import subprocess
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import yaml

from support import CHECKOUT, playbook

ZONE, KEY = "Asia/Taipei", "secret"


def java(home, *arguments):
    """Run one of Hadoop's own tools as the superuser."""
    node = home / "nodes/local"
    options = ["-DHADOOP_USER_NAME=harness", "-cp", f"{node}/conf:{node}/stack/lib/hadoop/*"]
    subprocess.run([node / "stack/jdk/bin/java", *options, *map(str, arguments)], check=True)


@contextmanager
def running(folder):
    """Yield its home."""
    home, keys = folder / "protected", f"jceks://file{folder}/keys.jceks"
    node = home / "nodes/local"
    usual = yaml.safe_load((CHECKOUT / "ansible/group_vars/all/java.yml").read_text())
    play = partial(
        playbook, home=home, harness_port_offset=3700, harness_memory_mb=16384, harness_workers=3
    )
    overrides = {
        "hive-site": {
            "hive.security.authorization.enabled": True,
            "hive.security.authorization.manager": "FiltersAndMasks",
        },
        "core-site": {"fs.trash.interval": 600, "hadoop.security.key.provider.path": keys},
    }
    try:
        play("site.yml", tags="stack")
        source = Path(__file__).parents[1] / "providers/FiltersAndMasks.java"
        libraries = f"{node}/stack/lib/hive/*:{node}/stack/lib/hadoop/*"
        javac = [node / "stack/jdk/bin/javac", "-proc:none", "-cp", libraries, "-d", node / "conf"]
        subprocess.run([*javac, source], check=True)
        java(home, "org.apache.hadoop.crypto.key.KeyShell", "create", KEY, "-provider", keys)
        options = [x.replace("=UTC", f"={ZONE}") for x in usual["harness_java_required"]]
        play("site.yml", hadoop_overrides=overrides, harness_java_required=options)
        yield home
    finally:
        play("destroy.yml")
