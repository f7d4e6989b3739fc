"""Logs in with the user's ticket cache: by SASL (RFC 4752), and over HTTP."""

import base64
import socket
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import ModuleType
from typing import Any

from harness.errors import InputError, UnavailableError

# SASL's security layers, as bits, from the strongest.
ENCRYPTED, SIGNED, PLAIN = 4, 2, 1
LARGEST_FRAME = b"\xff\xff\xff"
RENEW = "Run `kinit`. To continue a `bench`, repeat it with --resume."


class TicketError(UnavailableError):
    """Kerberos gives no ticket for a server."""


def user() -> str:
    """Return the ticket's principal, without its host and realm."""
    with _explained("this cluster"):
        return str(_credentials().name).partition("@")[0].partition("/")[0]


def header(principal: str, host: str) -> str:
    """Return the value of HTTP's `Authorization` header."""
    with _explained(principal := _for_host(principal, host)):
        return f"Negotiate {base64.b64encode(_context(principal).step()).decode()}"


class Sasl:
    """A SASL client with the interface that thrift_sasl expects."""

    def __init__(self, principal: str, host: str) -> None:
        self._principal, self._layer = _for_host(principal, host), PLAIN

    def start(self, mechanism: str) -> tuple[bool, str, bytes]:
        with _explained(self._principal):
            self._context = _context(self._principal)
            return True, mechanism, self._context.step()

    def step(self, challenge: bytes) -> tuple[bool, bytes]:
        with _explained(self._principal):
            if not self._context.complete:
                return True, self._context.step(challenge) or b""
            offered = self._context.unwrap(challenge).message[0]
            self._layer = next(x for x in (ENCRYPTED, SIGNED, PLAIN) if x & offered)
            size = bytes(3) if self._layer == PLAIN else LARGEST_FRAME
            return True, self._context.wrap(bytes([self._layer]) + size, False).message

    def encode(self, message: bytes) -> tuple[bool, bytes]:
        """Wrap a message. With a security layer, the client must write the frame's length."""
        if self._layer == PLAIN:
            return True, message
        with _explained(self._principal):
            wrapped = self._context.wrap(message, self._layer == ENCRYPTED).message
        return True, struct.pack(">I", len(wrapped)) + wrapped

    def decode(self, frame: bytes) -> tuple[bool, bytes]:
        with _explained(self._principal):
            return True, self._context.unwrap(frame[4:]).message


def _for_host(principal: str, host: str) -> str:
    """Replace _HOST with the canonical host name, as JDBC does, so that an alias works too."""
    if "_HOST" in principal:
        with suppress(OSError):
            host = socket.getaddrinfo(host, None, flags=socket.AI_CANONNAME)[0][3] or host
    return principal.replace("_HOST", host.lower())


def _context(principal: str) -> Any:
    gssapi = _library()
    if "@" in principal:
        name = gssapi.Name(principal, gssapi.NameType.kerberos_principal)
    else:  # the realm follows from the host
        name = gssapi.Name(principal.replace("/", "@"), gssapi.NameType.hostbased_service)
    return gssapi.SecurityContext(name=name, creds=_credentials(), usage="initiate")


def _credentials() -> Any:
    gssapi = _library()
    try:
        credentials = gssapi.Credentials(usage="initiate")
        has_expired = not credentials.lifetime
    except gssapi.exceptions.ExpiredCredentialsError:
        has_expired = True
    except gssapi.exceptions.GSSError as error:
        if not (has_expired := "expired" in str(error).lower()):
            raise TicketError(f"There is no Kerberos ticket: {_cause(error)}\n{RENEW}") from None
    if has_expired:
        raise TicketError(f"The Kerberos ticket has expired. {RENEW}")
    return credentials


@contextmanager
def _explained(server: str) -> Iterator[None]:
    try:
        yield
    except _library().exceptions.GSSError as error:
        _credentials()
        raise TicketError(
            f"Kerberos refuses a login to {server}: {_cause(error)}\nCheck the principal in the "
            "cluster file, and that the host is named as the principal names it."
        ) from None


def _cause(error: Any) -> str:
    code = error.min_code
    return "; ".join(error.get_all_statuses(code, False)) if code else str(error)


def _library() -> ModuleType:
    try:
        import gssapi
    except ImportError:
        raise InputError(
            "Kerberos needs the extra `kerberos`: pip install '/path/to/harness[kerberos]'. "
            "That takes a compiler and Kerberos's headers (libkrb5-dev, or krb5-devel)."
        ) from None
    return gssapi
