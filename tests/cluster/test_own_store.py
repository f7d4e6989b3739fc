"""The cluster's SeaweedFS stays idle, and serves nobody who has no secret."""

import socket
import ssl
import stat
from pathlib import Path

import psutil
import pytest

from harness.connect import web
from support import ask_each, eventually

# The ports before the offset.
S3, MASTER, VOLUME, FILER = 8333, 9333, 8380, 8388
GRPC = [each + 10_000 for each in (S3, MASTER, VOLUME, FILER)]


@pytest.fixture
def weed(cluster, home):
    lines = ask_each(home, psutil.Process.cmdline)
    (server,) = (x for x, line in lines.items() if "-master.telemetry=false" in line)
    return server


def test_the_master_redirects_no_client(cluster):
    """A client that connects again under its name can leave the master busy for good."""

    def latest_start():
        return Path(cluster.service("s3").log).read_text().rpartition("=== starting s3")[2]

    eventually(lambda: "+ client .s3@" in latest_start(), 60)
    assert "redirected" not in latest_start()
    assert latest_start().count("+ client .filer@") == 1


@pytest.mark.parametrize("port", [MASTER, *GRPC])
def test_an_inner_port_asks_for_a_certificate(cluster, port):
    anyone = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    anyone.check_hostname, anyone.verify_mode = False, ssl.CERT_NONE
    anyone.set_alpn_protocols(["h2"])
    with (
        socket.create_connection(("127.0.0.1", port + cluster.options.port_offset), 30) as plain,
        pytest.raises(ssl.SSLError, match="CERTIFICATE_REQUIRED"),
        anyone.wrap_socket(plain) as connection,
    ):
        connection.recv(1)


@pytest.mark.parametrize("method", ["GET", "PUT", "DELETE"])
def test_no_port_gives_or_changes_data_without_a_secret(cluster, method):
    def status(port, path):
        url = f"http://127.0.0.1:{port + cluster.options.port_offset}/{path}"
        return web.session().request(method, url, timeout=30).status_code

    store = cluster.store()
    store.write("/cold/private", [b"rows"])
    assert status(S3, "cold/private") == 403
    assert status(FILER, "buckets/cold/private") == 404
    assert status(VOLUME, "1,01637037d6") == 401
    assert b"".join(store.chunks("/cold/private")) == b"rows"
    store.delete("/cold/private")


def test_it_has_no_other_port_and_its_sockets_and_secrets_are_private(cluster, weed):
    listening = (x for x in weed.net_connections() if x.status == psutil.CONN_LISTEN)
    ports = {x.laddr.port - cluster.options.port_offset for x in listening}
    assert ports == {S3, MASTER, VOLUME, FILER, *GRPC}
    sockets = {x.laddr for x in weed.net_connections("unix") if x.laddr}
    assert sockets
    for name in {*sockets, "inner.pem", "security.toml"}:
        assert not Path(weed.cwd(), name).stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO), name
