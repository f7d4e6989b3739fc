"""HTTP to the cluster's services."""

import base64
import ssl
import time
from pathlib import Path
from typing import Any

import requests
from requests.adapters import HTTPAdapter

GATEWAY_TROUBLE = (502, 503, 504)
PATIENCE_SECONDS = 15
PAUSE_SECONDS = 0.075  # Trino's protocol asks for 50 to 100 ms


class ThroughGateway(HTTPAdapter):
    """Retries a request while a gateway reports an error. A dead server still fails at once."""

    def send(self, *given: Any, **named: Any) -> requests.Response:
        response = super().send(*given, **named)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while response.status_code in GATEWAY_TROUBLE and time.monotonic() < deadline:
            response.close()
            time.sleep(PAUSE_SECONDS)
            response = super().send(*given, **named)
        return response


def session(ca_file: Path | None = None) -> requests.Session:
    direct = requests.Session()
    direct.trust_env = False  # the cluster is never behind the user's web proxy
    # The same certificates as for a binary transport: the file's, or else the system's.
    direct.verify = str(ca_file or "") or ssl.get_default_verify_paths().cafile or True
    return direct


def basic(user: str, password: str) -> str:
    """Return the `Authorization` header in UTF-8. Requests would encode it as Latin-1."""
    return f"Basic {base64.b64encode(f'{user}:{password}'.encode()).decode()}"


def get_json(url: str, headers: dict[str, str] | None = None, /, **parameters: str) -> Any:
    with session() as direct:
        response = direct.get(url, params=parameters, headers=headers, timeout=10)
    response.raise_for_status()
    return response.json()


def bean(web: str, name: str) -> dict[str, Any]:
    """Return a JMX bean of a Hadoop or Hive service, or {} if it is not registered yet."""
    return next(iter(get_json(f"{web}/jmx", qry=name)["beans"]), {})
