"""What can go wrong before a cluster has ever run, in order, with a cache of its own."""

import http.server
import os
import re
import subprocess
import threading
from functools import partial

import pytest

from journeys import check_kept, keep_numbers
from namespaces import namespace, require_root_and
from support import eventually, harness, kill, processes_of, started

UP = ["cluster", "up", "--port-offset", 3800, "--memory", 8]

pytestmark = [pytest.mark.slow, pytest.mark.fault]


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    home, cache = tmp_path_factory.mktemp("first"), tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HARNESS_HOME", str(home))
        patch.setenv("HARNESS_CACHE", str(cache))
        yield home, cache
        harness("cluster", "destroy", "--yes")


@pytest.fixture
def offline():
    require_root_and()
    with namespace("offline") as inside:
        yield partial(harness, inside=inside)


class Garbage(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(404 if self.path.endswith((".sha1", ".md5")) else 200)
        self.end_headers()
        self.wfile.write(b"<project>not what was asked for</project>")


def test_with_no_network_and_an_empty_cache_it_says_what_it_needs(folders, offline):
    assert "The first start needs the network" in offline(*UP, status=2).stderr


def test_a_corrupt_download_is_refused_and_not_kept(folders, tmp_path):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Garbage) as mirror:
        threading.Thread(target=mirror.serve_forever, daemon=True).start()
        (tmp_path / "settings.xml").write_text(
            "<settings><mirrors><mirror><id>bad</id><mirrorOf>*</mirrorOf>"
            f"<url>http://127.0.0.1:{mirror.server_port}</url></mirror></mirrors></settings>"
        )
        refusal = harness(*UP, status=2, MAVEN_ARGS=f"-s {tmp_path}/settings.xml").stderr
        mirror.shutdown()
    assert "checksum mismatch" in refusal
    assert not (folders[1] / "stack").exists()


@pytest.mark.parametrize(
    "half_made",
    [
        "downloading-*/repository/org/apache/hadoop",
        "nodes/*/data/new-namenode",
        "nodes/*/data/new-metastore/seg0",
    ],
)
def test_up_is_killed_half_way_and_then_works(folders, half_made):
    def is_there():
        return any(any(folder.glob(half_made)) for folder in folders)

    assert not is_there()
    with started(*UP) as running:
        eventually(is_there, 600, pause=0.01)
        kill(folders[0])
        running.kill()
    assert is_there()
    harness(*UP)
    assert not is_there()
    harness("cluster", "destroy", "--yes")  # services start together, so each case needs new ones


def test_up_replaces_a_damaged_jar(folders):
    (jar,) = folders[1].glob("stack/*/lib/hive/hive-exec-*.jar")
    size = jar.stat().st_size
    os.truncate(jar, size // 2)
    harness(*UP)
    assert jar.stat().st_size == size
    assert [each.name for each in folders[1].iterdir()] == ["stack"]


def test_with_no_network_and_a_full_cache_it_works(folders, offline, tmp_path):
    harness("cluster", "destroy", "--yes")
    offline(*UP)
    check_kept(offline, keep_numbers(offline, tmp_path))
    offline("cluster", "destroy", "--yes")
    assert processes_of(folders[0]) == []


def test_the_disk_fills_up(folders, tmp_path):
    require_root_and("mount", "fallocate")
    disk = tmp_path / "disk"
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2500m", "disk", disk], check=True)
    run = partial(harness, HARNESS_HOME=disk / "home")

    def fill_up(but_mb):
        free = os.statvfs(disk).f_bavail * os.statvfs(disk).f_frsize
        subprocess.run(
            ["fallocate", "-l", str(free - but_mb * 2**20), disk / f"but{but_mb}"], check=True
        )

    try:
        run(*UP)
        numbers = keep_numbers(run, tmp_path)
        for but_mb in (150, 0):  # room for the rows but not for their layouts, and then for nothing
            fill_up(but_mb)
            refusal = run("load", "--dataset", "twmask", status=2).stderr
            assert re.search("free disk|No space left on device|Too little disk", refusal)
        for filler in disk.glob("but*"):
            filler.unlink()
        run("cluster", "up")
        check_kept(run, numbers)
    finally:
        kill(disk / "home")
        subprocess.run(["umount", "--lazy", disk], check=True)
