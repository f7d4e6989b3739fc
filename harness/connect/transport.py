"""The transport to a HiveServer2: binary or HTTP, with TLS and the login."""

import io
import socket
import ssl
from collections.abc import Callable
from contextlib import suppress

import requests
from pyhive import hive
from TCLIService import TCLIService, ttypes
from thrift.protocol.TBinaryProtocol import TBinaryProtocol
from thrift.transport.TSocket import TSocket
from thrift.transport.TTransport import TBufferedTransport, TTransportBase
from thrift_sasl import TSaslClientTransport

from harness.connect import kerberos, web
from harness.connect.address import HiveAddress

CONNECT_SECONDS = 8  # also for the login
SESSION_SECONDS = 60  # a server may start Tez before it answers
SILENCE_LIMIT_SECONDS = 300  # no call waits for a query's end, so this is a server that hangs
LOGIN_COOKIE = "hive.server2.auth"
NO_PASSWORD = "unused"  # servers refuse an empty password


class Connection(hive.Connection):
    """Avoids PyHive's `USE default`, which a user may not be allowed to run."""

    def __init__(self, transport: TTransportBase, address: HiveAddress) -> None:
        self._transport, self._client = transport, TCLIService.Client(TBinaryProtocol(transport))
        first = {"use:database": address.first_database} if address.first_database else {}
        version = ttypes.TProtocolVersion.HIVE_CLI_SERVICE_PROTOCOL_V6
        request = ttypes.TOpenSessionReq(version, address.user, None, first)
        hive._check_status(answer := self._client.OpenSession(request))
        self._sessionHandle = answer.sessionHandle


def connect(address: HiveAddress) -> tuple[Connection, Callable[[], None]]:
    """Return the connection, and a function with which any thread can abort its current call."""
    if address.http_path is not None:
        return Connection(http := Http(address), address), http.close
    sock = socket.create_connection((address.host, address.port), CONNECT_SECONDS)
    if address.tls:
        context = ssl.create_default_context(cafile=address.ca_file)
        sock = context.wrap_socket(sock, server_hostname=address.host)

    def sever() -> None:
        with suppress(OSError):
            sock.shutdown(socket.SHUT_RDWR)

    try:
        stream = TSocket(address.host, address.port)
        stream.setHandle(sock)
        transport = _logged_in(stream, address)
        sock.settimeout(SESSION_SECONDS)
        connection = Connection(transport, address)
    except BaseException:
        sock.close()
        raise
    sock.settimeout(SILENCE_LIMIT_SECONDS)
    return connection, sever


def _logged_in(stream: TSocket, address: HiveAddress) -> TTransportBase:
    if not address.has_sasl:
        return TBufferedTransport(stream)
    if address.principal:
        mechanism, client = "GSSAPI", kerberos.Sasl(address.principal, address.host)
    else:
        login = {"username": address.user, "password": address.password or NO_PASSWORD}
        mechanism, client = "PLAIN", hive.get_installed_sasl(address.host, "PLAIN", "hive", **login)
    transport = TSaslClientTransport(lambda: client, mechanism, stream)
    transport.open()
    return transport


class Http(TTransportBase):
    """Keeps its connection and cookie and renews its token, unlike Thrift's HTTP client."""

    def __init__(self, address: HiveAddress) -> None:
        self._address, self._session = address, web.session(address.ca_file)
        scheme, path = "https" if address.tls else "http", (address.http_path or "").strip("/")
        self._url = f"{scheme}://{address}/{path}"
        self._sent, self._received = io.BytesIO(), io.BytesIO()
        self._is_closed, self._seconds = False, SESSION_SECONDS

    def close(self) -> None:
        self._is_closed = True
        self._session.close()

    def write(self, data: bytes) -> None:
        self._sent.write(data)

    def read(self, size: int) -> bytes:
        return self._received.read(size)

    def flush(self) -> None:
        message, self._sent = self._sent.getvalue(), io.BytesIO()
        if self._is_closed:
            raise ConnectionError("the connection was closed")
        # Until it expires, the server's cookie replaces the login, which may be slow.
        # A load balancer's cookie must stay, or the next call may reach another server.
        has_cookie = any(cookie.name == LOGIN_COOKIE for cookie in self._session.cookies)
        response = self._post(message, with_login=not has_cookie)
        if response.status_code == requests.codes.unauthorized and has_cookie:
            response = self._post(message, with_login=True)
        if response.status_code != requests.codes.ok:
            raise requests.HTTPError(f"HTTP {response.status_code}", response=response)
        self._received, self._seconds = io.BytesIO(response.content), SILENCE_LIMIT_SECONDS

    def _post(self, message: bytes, with_login: bool) -> requests.Response:
        address = self._address
        headers = {
            "Content-Type": "application/x-thrift",
            "X-XSRF-HEADER": "true",
            "X-CSRF-TOKEN": "true",
        }
        if with_login and address.principal:
            headers["Authorization"] = kerberos.header(address.principal, address.host)
        elif with_login:
            headers["Authorization"] = web.basic(address.user, address.password or NO_PASSWORD)
        seconds = CONNECT_SECONDS, self._seconds
        return self._session.post(
            self._url, message, headers=headers, timeout=seconds, allow_redirects=False
        )
