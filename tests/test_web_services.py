"""Answers that a real cluster does not give on request, from a server on loopback."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import made_up
from harness.cluster import other_work
from harness.connect.hdfs import Hdfs
from harness.connect.s3 import NO_METADATA, S3
from harness.connect.webhdfs import WebHdfsAddress
from harness.connect.yarn import OWN_TAG, Yarn
from harness.errors import HarnessError
from harness.maintain.tier import journal
from harness.report.notes import notes
from support import eventually


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = served.answer
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body.encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as served:
        served.url = f"http://127.0.0.1:{served.server_port}"
        threading.Thread(target=served.serve_forever, args=[0.01]).start()
        yield served
        served.shutdown()


REMOTE = json.dumps({"RemoteException": {"exception": "IOException", "message": "no"}})


@pytest.mark.parametrize("body", [REMOTE, "<html>a proxy</html>", '{"error": 1}'])
@pytest.mark.parametrize("status", [400, 401, 403, 500, 503])
def test_an_error_of_webhdfs_is_not_absence(status, body, server):
    server.answer, hdfs = (status, body), Hdfs(WebHdfsAddress((server.url,), "me", ""))
    for ask in (hdfs.exists, hdfs.names, lambda _: journal.load(hdfs, "a.b")):
        with pytest.raises(HarnessError, match=f"HTTP {status}"):
            ask("/a")


def test_404_is_absence(server):
    server.answer, hdfs = (404, REMOTE), Hdfs(WebHdfsAddress((server.url,), "me", ""))
    assert (hdfs.exists("/a"), hdfs.names("/a")) == (False, [])


@pytest.mark.parametrize("before", [None, "false"])
def test_the_metadata_service_is_off_only_while_a_client_of_s3_is_made(before, server, monkeypatch):
    seen = []
    monkeypatch.delenv(NO_METADATA, raising=False)
    if before:
        monkeypatch.setenv(NO_METADATA, before)
    monkeypatch.setattr("pyarrow.fs.S3FileSystem", lambda **_: seen.append(os.environ[NO_METADATA]))
    S3(server.url, "us-east-1", ["made", "up"])
    assert (seen, os.environ.get(NO_METADATA)) == (["true"], before)


def listing(*names):
    usual = {"name": "job", "user": "ann", "applicationType": "TEZ", "finalStatus": "UNDEFINED"}
    special = {"own": {"applicationTags": f"a,{OWN_TAG}"}, "done": {"finalStatus": "SUCCEEDED"}}
    found = [usual | {"id": name, "startedTime": 1} | special.get(name, {}) for name in names]
    return 200, json.dumps({"apps": {"app": found}})


def test_only_the_work_of_others_is_noted(server, monkeypatch):
    monkeypatch.setattr(other_work, "SECONDS_BETWEEN_LOOKS", 0.01)
    server.answer, result = listing("ending", "staying"), made_up.result()
    with other_work.noted(Yarn(server.url), found := result.run.other_work):
        server.answer = listing("ending", "staying", "own", "done", "brief")
        eventually(lambda: found, 5, 0.01)
        server.answer = listing("staying", "own")
    assert found == ["brief (TEZ, job, ann)", "staying (TEZ, job, ann)"]
    assert any("Other work" in each and found[0] in each for each in notes(result))


def test_a_yarn_that_cannot_be_seen_stops_no_run(server, capsys):
    server.answer = 401, ""
    with other_work.noted(Yarn(server.url), []):
        assert "other work on the cluster is not noted" in capsys.readouterr().err
