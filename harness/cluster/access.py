"""Restricts a web page on loopback to the account that serves it.

The cluster's services get the same rules from ansible/stack/Peers.java and WebRequests.java.
"""

import os
import sys
from collections.abc import Iterable
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment


def for_owner_only(application: WSGIApplication) -> WSGIApplication:
    def guarded(request: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
        if _is_from_own_page(request) and _is_from_own_account(request):
            return application(request, respond)
        respond("403 Forbidden", [("Content-Type", "text/plain")])
        return [b"This page serves only the account that started it, at localhost.\n"]

    return guarded


def _is_from_own_page(request: WSGIEnvironment) -> bool:
    """Detect another site by the Origin header, or by the Host header after DNS rebinding."""
    host, origin = request.get("HTTP_HOST", ""), request.get("HTTP_ORIGIN")
    is_local = urlsplit(f"//{host}").hostname in ("localhost", "127.0.0.1", "::1")
    return is_local and (origin is None or urlsplit(origin).netloc == host)


def _is_from_own_account(request: WSGIEnvironment) -> bool:
    host = request["REMOTE_ADDR"]  # on loopback, both ends have the same address
    ports = int(request["REMOTE_PORT"]), int(request["SERVER_PORT"])
    tables = {"tcp": host, "tcp6": host if ":" in host else f"::ffff:{host}"}
    for name, address in tables.items():
        ends, table = [_hex(address, port) for port in ports], Path("/proc/net", name)
        for row in map(str.split, table.read_text().splitlines() if table.exists() else []):
            # Skip a closed socket: it has no inode and looks like root's, but its request arrives.
            if row[1:3] == ends and row[9] != "0":
                return int(row[7]) in (0, os.getuid())
    return False


def _hex(address: str, port: int) -> str:
    packed = ip_address(address).packed
    words = (int.from_bytes(packed[at : at + 4], sys.byteorder) for at in range(0, len(packed), 4))
    return "".join(f"{word:08X}" for word in words) + f":{port:04X}"
