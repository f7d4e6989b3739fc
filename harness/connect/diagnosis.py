"""Explains why a connection to HiveServer2 failed. The probes send no secret."""

import socket
import ssl
import struct
from contextlib import suppress
from typing import Literal

import requests
from pyhive import hive

from harness.connect import web
from harness.connect.address import HiveAddress

PASSWORD_VARIABLE = "HARNESS_PASSWORD"
PROBE_SECONDS = 2
SASL_START, SASL_REFUSALS = b"\x01", (b"\x03", b"\x04")
NEEDS_KERBEROS = (
    "The server takes only Kerberos. Add principal=hive/_HOST@REALM to `jdbc`, and run `kinit`."
)
# Thrift without SASL says nothing: it waits for the rest of what it takes for a message.
Speaks = Literal["sasl", "http", "nothing", "other"]


def diagnose(address: HiveAddress, error: Exception) -> str:
    if isinstance(error, hive.Error):
        cause = error.args[0].status.errorMessage.splitlines()[0][:300]
        return f"It refuses a session: {cause}\n{address.remedy}"
    try:
        socket.create_connection((address.host, address.port), PROBE_SECONDS).close()
    except OSError as unreached:
        return f"Nothing answers there ({unreached.strerror or unreached}).\n{address.remedy}"
    if isinstance(error, requests.HTTPError):
        return _of_status(address, error.response)
    tls = _has_tls(address)
    if tls != address.tls:
        return (
            "The server takes only TLS. Add ssl=true to `jdbc`, or `tls: true` to `hiveserver2`."
            if tls
            else "It has no TLS on this port. Take ssl=true or `tls: true` out of the cluster file."
        )
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        cause = str(error).partition("[SSL: ")[2].partition(" (_ssl")[0].replace("]", ":")
        return f"Its certificate is not trusted ({cause}). Check `ca_file` and the host's name."
    return _of_transport(address, _speaks(address)) or _of_login(address, str(error))


def is_refused_login(error: Exception) -> bool:
    if isinstance(error, requests.HTTPError):
        return error.response.status_code == requests.codes.unauthorized
    return "Bad status" in str(error)


def _of_transport(address: HiveAddress, speaks: Speaks) -> str | None:
    if speaks == "other":
        return "Another kind of service listens on this port. Check the port."
    if speaks == "http" and address.http_path is None:
        return (
            "The server speaks HTTP on this port. Add transportMode=http;httpPath=cliservice to "
            "`jdbc`, or check that this is not a web page's port."
        )
    if speaks != "http" and address.http_path is not None:
        return "It has the binary transport on this port. Take transportMode=http out of `jdbc`."
    if speaks == "nothing" and address.has_sasl:
        return "The server ignores the login. If it is set to NOSASL, add auth=noSasl to `jdbc`."
    if speaks == "sasl" and not address.has_sasl:
        return "The server asks for a login. Take auth=noSasl out of `jdbc`."
    return None


def _of_login(address: HiveAddress, error: str) -> str:
    """Explain a refused login by its text, since Thrift's SASL server gives no error code."""
    if "Unsupported mechanism type PLAIN" in error:
        return NEEDS_KERBEROS
    if "Unsupported mechanism type GSSAPI" in error:
        return f"It does not take Kerberos. Take the principal out, and set {PASSWORD_VARIABLE}."
    if "Bad status" in error:
        return _refused(address, error.partition("(")[2].strip("b')")[:200])
    return f"It ended the connection or fell silent. Try again, or see its log.\n{address.remedy}"


def _of_status(address: HiveAddress, response: requests.Response) -> str:
    if response.status_code not in (requests.codes.unauthorized, requests.codes.forbidden):
        return (
            f"It answers HTTP {response.status_code} at /{address.http_path}. Check httpPath, and "
            "that this is not a web page's port."
        )
    if not address.principal and _offers_kerberos(address, response.url):
        return NEEDS_KERBEROS
    return _refused(address, f"HTTP {response.status_code}")


def _offers_kerberos(address: HiveAddress, url: str) -> bool:
    """Ask without a login, since only then does HiveServer2 offer Kerberos."""
    with suppress(OSError):
        answer = web.session(address.ca_file).post(url, timeout=PROBE_SECONDS)
        return "Negotiate" in answer.headers.get("WWW-Authenticate", "")
    return False


def _refused(address: HiveAddress, cause: str) -> str:
    if address.principal:
        return f"It refuses the ticket ({cause}). Check the principal, and this machine's clock."
    given = "" if address.password else ", which is not set"
    return f"It refuses the password ({cause}). Check `user`, and {PASSWORD_VARIABLE}{given}."


def _has_tls(address: HiveAddress) -> bool:
    with suppress(OSError), _probe(address, tls=True):
        return True
    return False


def _speaks(address: HiveAddress) -> Speaks:
    """Probe with a SASL login of an unknown mechanism, which is also a malformed HTTP request."""
    mechanism = b"none\r\n\r\n"
    try:
        with _probe(address, address.tls) as sock:
            sock.sendall(SASL_START + struct.pack(">I", len(mechanism)) + mechanism)
            answer = sock.recv(16)
    except OSError:
        return "nothing"
    if answer.startswith(SASL_REFUSALS):
        return "sasl"
    if not answer:
        return "nothing"
    return "http" if answer.startswith(b"HTTP/") else "other"


def _probe(address: HiveAddress, tls: bool) -> socket.socket:
    sock = socket.create_connection((address.host, address.port), PROBE_SECONDS)
    if not tls:
        return sock
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context.wrap_socket(sock, server_hostname=address.host)
