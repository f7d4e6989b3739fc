"""The cluster serves only its owner. The rules are tried on a tiny server, and on the real ones."""

import os
import signal
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
import requests

from strangers import SECOND_ACCOUNT, admitting, require_root
from support import command_lines, java_listeners_of

OWNER = 54320
PAGES = ["namenode", "datanode", "resourcemanager", "nodemanager", "historyserver", "hiveserver2"]


@pytest.fixture(scope="module")
def echo(cluster, home, tmp_path_factory):
    folder, stack = tmp_path_factory.mktemp("echo"), home / "nodes/local/stack"
    source = Path(__file__).with_name("Echo.java")
    subprocess.run([stack / "jdk/bin/javac", "-d", folder, source], check=True)
    (folder / "access").write_text(f"accounts={OWNER} {os.getuid()}\nnamenode_web_port=9870\n")
    java = [stack / "jdk/bin/java", f"-javaagent:{stack}/bind-agent.jar={folder}/access"]

    @contextmanager
    def running(kind):
        command = [*java, "-cp", folder, "Echo", kind]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
            try:
                yield server, int(server.stdout.readline())
            finally:
                server.kill()

    return running


@pytest.fixture(scope="module")
def port(echo):
    with echo("channel") as (_, port):
        yield port


def connected(port, account=None, host="127.0.0.1"):
    """A socket belongs to the account that made it."""
    own = os.geteuid()
    os.seteuid(own if account is None else account)
    try:
        connection = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    finally:
        os.seteuid(own)
    connection.settimeout(60)
    connection.connect((host, port))
    return connection


def answer(connection, sent):
    received = b""
    with connection, suppress(OSError):  # a refusal may come as a reset
        connection.sendall(sent)
        connection.shutdown(socket.SHUT_WR)
        while more := connection.recv(65536):
            received += more
    return received


def request(*headers):
    return "\r\n".join(["GET / HTTP/1.1", *headers, "", ""]).encode()


@pytest.mark.parametrize("kind", ["stream", "channel"])
def test_a_server_answers_its_owner_and_no_second_account(echo, kind):
    require_root()
    with echo(kind) as (_, port):
        for host in ("127.0.0.1", "::ffff:127.0.0.1"):  # Beeline connects in the second way
            assert answer(connected(port, SECOND_ACCOUNT, host), b"\0") == b""
            assert answer(connected(port, OWNER, host), b"\0") == b"\0"


def test_a_connection_that_was_closed_early_does_not_pass_for_roots(echo):
    require_root()
    with echo("stream") as (server, port):
        server.send_signal(signal.SIGSTOP)
        os.waitpid(server.pid, os.WUNTRACED)
        with connected(port, SECOND_ACCOUNT) as hasty:
            hasty.sendall(b"\0")
        server.send_signal(signal.SIGCONT)
        with connected(port, OWNER) as owners:
            assert int(server.stdout.readline()) == owners.getsockname()[1]


@pytest.mark.parametrize(
    "headers",
    [
        ["Host: localhost:8088"],
        ["host: 127.0.0.1:8088", "Origin: http://127.0.0.1:8088"],
        ["Host: localhost:9864", "Origin: http://localhost:9870"],
        ["Host: localhost:8088", "Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: document"],
    ],
)
def test_the_owners_own_pages_and_links_pass(port, headers):
    assert answer(connected(port), request(*headers)) == request(*headers)


@pytest.mark.parametrize(
    "headers",
    [
        ["Host: other.example:8088"],
        ["HOST:localhost.other.example"],
        ["Host: localhost:9864", "Origin: http://other.example:9870"],
        ["Host: localhost:9864", "Origin: http://localhost:3000"],
        ["Host: localhost:9864", "Origin: null"],
        ["Host: localhost:9864", "Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: script"],
    ],
)
def test_another_sites_request_is_refused_even_after_a_good_one(port, headers):
    connection, good = connected(port), request("Host: localhost", "Content-Length: 2") + b"\0\0"
    connection.sendall(good)
    assert connection.recv(len(good), socket.MSG_WAITALL) == good
    assert answer(connection, request(*headers)).startswith(b"HTTP/1.1 403")


def test_a_file_that_looks_like_a_foreign_request_is_stored_as_it_is(cluster, tmp_path):
    hdfs, path = cluster.hdfs(), f"/tmp/{tmp_path.name}"
    content = request("Host: other.example") * 10_000
    hdfs.write(path, content)
    try:
        url = f"{cluster.service('namenode').web}/webhdfs/v1{path}?op=OPEN"
        assert requests.get(url).content == content
        assert requests.get(url, headers={"Origin": "http://other.example"}).status_code == 403
    finally:
        hdfs.delete(path)


def test_no_port_admits_a_second_account_while_an_application_runs(cluster, home, hive):
    hive.run("SELECT count(*) FROM (SELECT explode(array(1, 2))) numbers")
    assert any("DAGAppMaster" in line for line in command_lines(home).values())
    listeners = java_listeners_of(home)
    assert ("127.0.0.1", cluster.hive.port) in listeners
    assert admitting(listeners) == []


@pytest.mark.parametrize("service", PAGES)
def test_no_page_answers_under_a_foreign_name(cluster, service):
    url = cluster.service(service).web + "/jmx?qry=java.lang:type=Runtime"
    assert requests.get(url).status_code == 200
    assert requests.get(url, headers={"Host": "other.example"}).status_code == 403
