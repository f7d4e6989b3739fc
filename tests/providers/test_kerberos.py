"""Kerberos on both of HiveServer2's transports and on WebHDFS, and discovery through ZooKeeper."""

import time
from pathlib import Path

import pytest

from companies import Company
from servers import kerberos
from support import listening_addresses, saved

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    pytest.importorskip("gssapi", reason="Kerberos is an optional extra")
    folder = tmp_path_factory.mktemp("kerberos")
    with kerberos.running(folder) as running, pytest.MonkeyPatch.context() as patch:
        for name, value in running.environment.items():
            patch.setenv(name, value)
        yield running


@pytest.fixture
def urls(server):
    server.kinit()
    login = "principal=hive/_HOST@EXAMPLE.TEST"
    return {
        "binary": f"jdbc:hive2://localhost:{server.binary_port}/;{login}",
        "http": f"jdbc:hive2://localhost:{server.http_port}/;transportMode=http;{login}",
        "zookeeper": f"jdbc:hive2://{server.zookeeper}/;serviceDiscoveryMode=zooKeeper",
    }


def company(server, url):
    return Company(jdbc=url, webhdfs=server.webhdfs, user=None)


@pytest.mark.parametrize("way", ["binary", "http", "zookeeper"])
def test_the_check_passes(server, urls, way):
    assert set(company(server, urls[way]).check().values()) == {"ok"}
    assert listening_addresses(server.home) == {"127.0.0.1"}


@pytest.mark.parametrize("way", ["binary", "http"])
def test_files_are_verified_and_a_table_is_consistent(server, urls, way):
    theirs = company(server, urls[way])
    theirs.bench_files()
    theirs.bench_table(theirs.make_sales(f"shop_{way}"))


def test_each_wrong_file_gets_its_own_message(server, urls):
    wrong = [
        ("takes only Kerberos", urls["binary"].partition(";")[0]),
        ("takes only Kerberos", urls["http"].rpartition(";")[0]),
        ("Kerberos refuses a login to nobody/", urls["binary"].replace("=hive/", "=nobody/")),
        ("refuses the ticket", urls["binary"].replace("=hive/", "=HTTP/")),
        ("speaks HTTP on this port", urls["http"].replace("transportMode=http;", "")),
        ("Check httpPath", f"{urls['http']};httpPath=elsewhere"),
        ("lists no HiveServer2", f"{urls['zookeeper']};zooKeeperNamespace=other"),
    ]
    theirs = Company(webhdfs=server.webhdfs)
    for message, url in wrong:
        assert message in theirs.refusal(jdbc=url)
    server.kinit("1s")
    time.sleep(2)
    assert "ticket has expired" in theirs.refusal(jdbc=urls["binary"])
    Path(server.environment["KRB5CCNAME"].removeprefix("FILE:")).unlink()
    assert "no Kerberos ticket" in theirs.refusal(jdbc=urls["http"])


def test_a_run_whose_ticket_is_lost_goes_on_with_resume(server, urls):
    theirs = company(server, urls["binary"])
    theirs.bench_files("text")
    bench = ["bench", "--dataset", "from_files", "--layouts", "text", "--runs", 2, "--resume"]
    bench += ["--out", "from_files-run"]
    server.kinit("1s")
    time.sleep(2)
    assert "Run `kinit`" in theirs.run(*bench, status=2).stderr
    server.kinit()
    theirs.run(*bench)
    assert len(saved(Path("from_files-run"))["measurements"][0]["samples"]) == 2
