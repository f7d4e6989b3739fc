"""Requests to WebHDFS: the login, failover, and what an error means."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

import requests
import urllib3
from hdfs import Client, HdfsError

from harness.connect import kerberos, web
from harness.errors import InputError, UnavailableError

SECONDS = 8, 120  # to connect, and of silence
STANDBY_ERRORS = ("StandbyException", "RetriableException", "ObserverRetryOnActiveException")
FAILOVER_SECONDS = 60
TOKEN = re.compile(r"(?i)(delegation|token)=[^&\s'\"]+")


@dataclass(frozen=True)
class WebHdfsAddress:
    urls: tuple[str, ...]  # of each NameNode, or of an HttpFS or a gateway
    user: str
    remedy: str
    ca_file: Path | None = None
    password: str | None = field(default=None, repr=False)  # only for a gateway that asks for it


class AbsentError(HdfsError):
    """WebHDFS answered 404. No other error says that a path does not exist."""


class MissingPathError(UnavailableError):
    """An `AbsentError`, explained for the user. Whoever holds no lock must expect it."""


class StandbyError(HdfsError):
    """This NameNode is not active. Another may answer, or this one may answer later."""


class WebHdfs(Client):
    """Retries during a failover, when no NameNode is active. The library tries each URL once."""

    def __init__(self, address: WebHdfsAddress) -> None:
        self.address = address
        self._scheme: str | None = None  # of the login, once the server has asked for one
        self._bases, self._has_answered = list(address.urls), False
        super().__init__(next(iter(address.urls), ""), session=web.session(address.ca_file))

    def call(self, method: str, operation: str, path: str, **parameters: object) -> Any:
        """Send an operation that the library lacks, and return its answer's JSON, if it has any."""
        url = f"{self.url}/webhdfs/v1{quote(path, '/= ')}"
        response = self._request(method, url, params={"op": operation, **parameters})
        return response.json() if response.content else None

    def metrics(self, bean: str) -> Any:
        """Return one of the NameNode's JMX beans. HttpFS and most gateways show none."""
        asked = {"qry": f"Hadoop:service=NameNode,name={bean}"}
        return self._request("GET", f"{self.url}/jmx", params=asked).json()["beans"][0]

    def _request(self, method: str, url: str, **options: Any) -> requests.Response:
        if options.get("data") is not None or not url.startswith(self.url):  # to a DataNode
            return self._checked(method, url, options)
        # At the start, a wrong URL is likelier than a failover.
        deadline = time.monotonic() + (FAILOVER_SECONDS if self._has_answered else 0)
        while True:
            errors: list[Exception] = []
            for base in list(self._bases):
                try:
                    response = self._checked(method, base + url.removeprefix(self.url), options)
                except (StandbyError, requests.ConnectionError, requests.Timeout) as error:
                    errors.append(error)
                    continue
                self._bases = [base, *(each for each in self.address.urls if each != base)]
                return response
            if time.monotonic() > deadline or not any(isinstance(x, StandbyError) for x in errors):
                raise min(errors, key=lambda each: isinstance(each, StandbyError))
            time.sleep(1)

    def _checked(self, method: str, url: str, options: dict[str, Any]) -> requests.Response:
        response = self._send(method, url, options)
        if response.status_code == requests.codes.unauthorized and not self._scheme:
            self._scheme = self._asked_for(response)
            if self._scheme and not options.get("data"):
                response = self._send(method, url, options)
        remote = {} if response.ok else _remote_exception(response)
        message = remote.get("message", response.reason)
        if remote.get("exception") in STANDBY_ERRORS or "StandbyException" in str(message):
            raise StandbyError("%s is a standby NameNode, or not ready", urlsplit(url).netloc)
        self._has_answered = True
        if not response.ok and (remote or response.status_code != requests.codes.not_found):
            kind = AbsentError if response.status_code == requests.codes.not_found else HdfsError
            raise kind("HTTP %s: %s", response.status_code, message)
        if not response.ok or "text/html" in response.headers.get("Content-Type", ""):
            raise HdfsError(
                "%s is not WebHDFS. A NameNode's port is 9870, or 9871 with TLS; 8088 is YARN's",
                urlsplit(url).netloc,
            )
        return response

    def _send(self, method: str, url: str, options: dict[str, Any]) -> requests.Response:
        """Send a request with the login, except to a DataNode, whose URL has a token."""
        headers = {"Content-Type": "application/octet-stream", "X-XSRF-HEADER": "true"}
        parts, parameters = urlsplit(url), dict(options.get("params") or {})
        is_own = parts.netloc in (urlsplit(each).netloc for each in self.address.urls)
        if is_own and self._scheme == "Negotiate":
            headers["Authorization"] = kerberos.header("HTTP/_HOST", parts.hostname or "")
        elif is_own and self._scheme == "Basic":
            headers["Authorization"] = web.basic(self.address.user, self.address.password or "")
        elif not self._scheme and "user.name=" not in parts.query:
            parameters["user.name"] = self.address.user
        sent = options | {"params": parameters, "headers": headers, "timeout": SECONDS}
        return self._session.request(method, url, **sent)

    def _asked_for(self, response: requests.Response) -> str | None:
        asked = response.headers.get("WWW-Authenticate", "").lower()
        if "basic" in asked and self.address.password:
            if not response.url.startswith("https:"):
                raise HdfsError("it asks for the password, which is sent only over https")
            return "Basic"
        return "Negotiate" if "negotiate" in asked else None

    @contextmanager
    def explained(self, action: str) -> Iterator[None]:
        if not self.address.urls:
            raise InputError(f"To {action} in HDFS, the cluster file needs `webhdfs`.")
        try:
            yield
        except (HdfsError, requests.RequestException, urllib3.exceptions.HTTPError) as error:
            cause = TOKEN.sub(r"\1=…", _cause(error).partition("\n")[0])[:500]
            kind = MissingPathError if isinstance(error, AbsentError) else UnavailableError
            raise kind(f"Could not {action} in HDFS: {cause}\n{self.address.remedy}") from None


def _remote_exception(response: requests.Response) -> dict[str, str]:
    try:
        return {name: str(x) for name, x in response.json()["RemoteException"].items()}
    except (ValueError, LookupError, TypeError, AttributeError):  # as from a proxy
        return {}


def _cause(error: Exception) -> str:
    if isinstance(error, requests.JSONDecodeError):
        return "what answers there is not WebHDFS"
    if isinstance(error, requests.exceptions.SSLError) and "CERTIFICATE" not in str(error):
        return "there is no TLS on that port, so the URL starts with http://"
    return str(error)
