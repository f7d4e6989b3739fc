"""HTTP to the cluster's services."""

import base64
import ssl
from pathlib import Path
from typing import Any

import requests


def session(ca_file: Path | None = None) -> requests.Session:
    direct = requests.Session()
    direct.trust_env = False  # the cluster is never behind the user's web proxy
    # The same certificates as for a binary transport: the file's, or else the system's.
    direct.verify = str(ca_file or "") or ssl.get_default_verify_paths().cafile or True
    return direct


def basic(user: str, password: str) -> str:
    """For `Authorization`. Requests itself would encode it as Latin-1."""
    return f"Basic {base64.b64encode(f'{user}:{password}'.encode()).decode()}"


def get_json(url: str, headers: dict[str, str] | None = None, /, **parameters: str) -> Any:
    with session() as direct:
        response = direct.get(url, params=parameters, headers=headers, timeout=10)
    response.raise_for_status()
    return response.json()


def bean(web: str, name: str) -> dict[str, Any]:
    """One JMX bean of a Hadoop or Hive service, or nothing if it is not registered yet."""
    return next(iter(get_json(f"{web}/jmx", qry=name)["beans"]), {})


def attribute(web: str, name: str, key: str) -> Any:
    return get_json(f"{web}/jmx", get=f"{name}::{key}")["beans"][0][key]


def trino_attribute(web: str, name: str, key: str) -> Any:
    return get_json(f"{web}/v1/jmx/mbean/{name}/{key}", {"X-Trino-User": "health"})
