"""Connections that the cluster must refuse, made to the tests' own servers."""

import json
import os
import subprocess
import sys

import pytest

SECOND_ACCOUNT = 54321  # a number is enough, so the machine gets no new account
# A server that admits a connection waits for its first word, and one that refuses it hangs up.
KNOCK = """
import json, os, socket, sys
os.setuid(int(sys.argv[1]))
def is_refused(host, port):
    with socket.socket() as connection:
        connection.settimeout(5)
        connection.connect((host, port))
        try:
            return connection.recv(1) == b""
        except TimeoutError:
            return False
print(json.dumps([each for each in json.loads(sys.argv[2]) if not is_refused(*each)]))
"""
ASK = """
import encodings.idna, http.client, json, os, sys
os.setuid(int(sys.argv[3]))
connection = http.client.HTTPConnection(sys.argv[1], timeout=60)
connection.request("GET", "/", headers=json.loads(sys.argv[2]))
print(connection.getresponse().status)
"""


def require_root():
    if os.geteuid():
        pytest.skip("needs root, to act as a second account")


def admitting(listeners, inside=(), account=SECOND_ACCOUNT):
    """Those of the listeners that keep a connection from this account."""
    require_root()
    knock = [*inside, sys.executable, "-c", KNOCK, str(account), json.dumps(list(listeners))]
    return [tuple(each) for each in json.loads(subprocess.check_output(knock))]


def java_listeners(inside):
    """In a namespace of the tests' own, where nothing else runs."""
    table = subprocess.check_output([*inside, "ss", "-Hltnp"], text=True)
    ends = [line.split()[3].rpartition(":") for line in table.splitlines() if '"java"' in line]
    return [(host, int(port)) for host, _, port in ends]


def status_of_page(authority, headers, inside=(), account=0):
    require_root()
    ask = [*inside, sys.executable, "-c", ASK, authority, json.dumps(headers), str(account)]
    return int(subprocess.check_output(ask))
