"""The URL that Beeline takes: jdbc:hive2://HOSTS/DATABASE;OPTIONS?SETTINGS#VARIABLES"""

import logging
import random
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from urllib.parse import unquote

from harness.connect.address import HiveAddress
from harness.connect.diagnosis import PASSWORD_VARIABLE
from harness.errors import UnavailableError

URL = re.compile(r"jdbc:hive2://([^/;?#]+)/?(\w*)(?:;([^?#]*))?(?:\?([^#]*))?(?:#.*)?")
HOST = re.compile(r"([\w.-]+)(?::(\d{1,5}))?")
ZOOKEEPER_SECONDS = 8
# What a server publishes in ZooKeeper, as the URL's options.
PUBLISHED = {
    "hive.server2.transport.mode": "transportmode",
    "hive.server2.thrift.http.path": "httppath",
    "hive.server2.use.SSL": "ssl",
    "hive.server2.authentication.kerberos.principal": "principal",
    "hive.server2.authentication": "auth",
}
USED = {*PUBLISHED.values(), "servicediscoverymode", "zookeepernamespace", "user"}
# Ignoring one of these would connect as another user, or with less protection.
REFUSED = ("hive.server2.proxy.user", "twoway", "jwt")
LOOPBACK = ("localhost", "127.0.0.1", "::1", "[::1]")


@dataclass(frozen=True)
class Url:
    hosts: list[tuple[str, int | None]]
    database: str | None
    options: Mapping[str, str]  # by their names in lower case
    settings: Mapping[str, str]

    @classmethod
    def parse(cls, text: str) -> "Url":
        """Parse a URL. A ValueError never quotes the URL, which may contain a password."""
        if re.search(r"(?i)[;?]\s*(password|pwd)\s*=", text):
            raise ValueError(f"take the password out of the URL, and set {PASSWORD_VARIABLE}")
        if re.search(r"(?i)(password|secret|token|\.key)[\w.]*\s*=", text):
            raise ValueError("take the secret out of the URL. For a trust store, use `ca_file`")
        parts = URL.fullmatch(text.strip())
        hosts = [HOST.fullmatch(each.strip()) for each in parts[1].split(",")] if parts else []
        if not parts or not all(x and 0 < int(x[2] or 1) < 2**16 for x in hosts):
            raise ValueError("it must be like jdbc:hive2://HOST:PORT/DATABASE;ssl=true")
        options = {name.lower(): value for name, value in _pairs(parts[3]).items()}
        if refused := [name for name in REFUSED if name in options]:
            raise ValueError(f"{refused[0]} is not supported. Take it out")
        if options.get("auth", "").lower() in ("delegationtoken", "browser", "jwt"):
            raise ValueError("its `auth` is not supported. Use a password or Kerberos")
        if options.get("transportmode", "binary").lower() not in ("binary", "http"):
            raise ValueError("transportMode is binary or http")
        if options.get("servicediscoverymode", "zookeeper").lower() not in ("zookeeper", "none"):
            raise ValueError("of serviceDiscoveryMode, only zooKeeper is supported")
        listed = [(x[1], int(x[2]) if x[2] else None) for x in hosts if x]
        return cls(listed, parts[2].lower() or None, options, _pairs(parts[4]))

    @property
    def unused(self) -> list[str]:
        return [name for name in self.options if name not in USED]

    def addresses(self, shared: HiveAddress) -> list[HiveAddress]:
        """Return the servers in the order to try them, with defaults from `shared`."""
        if self.options.get("servicediscoverymode", "").lower() == "zookeeper":
            servers = list(self._published())
            random.shuffle(servers)  # as other clients do, to spread the load
        else:
            servers = [(host, port or 10000, {}) for host, port in self.hosts]
        return [self._address(shared, host, port, said) for host, port, said in servers]

    def exposes_password(self, address: HiveAddress) -> bool:
        """Return whether the password would travel unencrypted without the URL allowing that."""
        is_safe = address.tls or address.principal or address.host in LOOPBACK
        return bool(address.password) and not is_safe and self.options.get("ssl") != "false"

    def _address(
        self, shared: HiveAddress, host: str, port: int, said: dict[str, str]
    ) -> HiveAddress:
        older = {PUBLISHED[name]: x for name, x in self.settings.items() if name in PUBLISHED}
        options = {**said, **older, **self.options}
        is_http = options.get("transportmode", "").lower() == "http"
        return replace(
            shared,
            host=host,
            port=port,
            tls=options.get("ssl", "").lower() == "true",
            http_path=options.get("httppath", "cliservice").strip("/") if is_http else None,
            has_sasl=options.get("auth", "").lower() != "nosasl",
            principal=options.get("principal"),
            first_database=self.database,
            settings={x: y for x, y in self.settings.items() if x not in PUBLISHED}
            | dict(shared.settings),
        )

    def _published(self) -> Iterator[tuple[str, int, dict[str, str]]]:
        for entry in self._entries():
            if address := HOST.fullmatch(entry):  # before Hive 2, or if it publishes no settings
                yield address[1], int(address[2] or 10000), {}
            elif host := (said := _pairs(entry)).get("hive.server2.thrift.bind.host"):
                is_http = said.get("hive.server2.transport.mode", "").lower() == "http"
                port = said[f"hive.server2.thrift.{'http.' if is_http else ''}port"]
                yield host, int(port), {PUBLISHED[x]: said[x] for x in PUBLISHED.keys() & said}

    def _entries(self) -> list[str]:
        from kazoo.client import KazooClient
        from kazoo.exceptions import KazooException, NoNodeError
        from kazoo.handlers.threading import KazooTimeoutError

        (silent := logging.Logger("kazoo")).disabled = True
        hosts = ",".join(f"{host}:{port or 2181}" for host, port in self.hosts)
        folder = "/" + self.options.get("zookeepernamespace", "hiveserver2").strip("/")
        client = KazooClient(hosts, read_only=True, timeout=ZOOKEEPER_SECONDS, logger=silent)
        try:
            client.start(ZOOKEEPER_SECONDS)
            names = [x for x in client.get_children(folder) if x.startswith("serverUri=")]
            entries = []
            for name in names:
                with suppress(NoNodeError):  # that server has just stopped
                    entries.append(client.get(f"{folder}/{name}")[0].decode())
        except NoNodeError:
            entries = []
        except (KazooException, KazooTimeoutError) as error:
            raise UnavailableError(
                f"Cannot ask ZooKeeper at {hosts} ({type(error).__name__}). Check the hosts and "
                "ports in `jdbc`."
            ) from None
        finally:
            client.stop()
            client.close()
        if not entries:
            raise UnavailableError(
                f"ZooKeeper at {hosts} lists no HiveServer2 under {folder}. Check "
                "zooKeeperNamespace in `jdbc`, and that a server is running."
            )
        return entries


def _pairs(text: str | None) -> dict[str, str]:
    pairs = (each.partition("=") for each in (text or "").split(";"))
    return {name.strip(): unquote(value.strip()) for name, _, value in pairs if name.strip()}
