"""Where a HiveServer2 or a Trino is, and how to log in."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class HiveAddress:
    host: str
    port: int
    user: str
    database: str  # the only database that the harness works in
    remedy: str  # what to tell the user if the server does not answer
    password: str | None = field(default=None, repr=False)
    tls: bool = False
    ca_file: Path | None = None
    settings: Mapping[str, object] = field(default_factory=dict)
    is_stock: bool = False  # the stock profile leaves sessions untuned too
    engine: str = "tez"  # the engine that builds the layouts
    sorts_nulls_last: bool = True
    holds_containers: bool = True
    http_path: str | None = None  # None for the binary transport
    has_sasl: bool = True
    principal: str | None = None  # the server's, for Kerberos
    first_database: str | None = None  # where a session starts, if not where the server puts it
    tags_statements: bool = True  # with a comment, by which the server's log shows them as ours

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"

    @property
    def jdbc_url(self) -> str:
        options = {
            "transportMode": self.http_path is not None and "http",
            "httpPath": self.http_path,
            "ssl": self.tls and "true",
            "auth": not self.has_sasl and "noSasl",
            "principal": self.principal,
        }
        listed = "".join(f";{name}={value}" for name, value in options.items() if value)
        return f"jdbc:hive2://{self}/{self.first_database or 'default'}{listed}"


@dataclass(frozen=True)
class TrinoAddress:
    url: str
    user: str
    remedy: str  # what to tell the user if the server does not answer
    hive_catalog: str = "hive"
    iceberg_catalog: str | None = "iceberg"
    password: str | None = field(default=None, repr=False)
    ca_file: Path | None = None
