"""Asks a HiveServer2 how it behaves, since its version number says too little."""

import re
from dataclasses import dataclass

from harness.connect import fair
from harness.connect.hive import Hive

MAKE_TRANSACTIONAL = (
    *("hive.create.as.acid", "hive.create.as.insert.only", "hive.strict.managed.tables"),
    *("metastore.create.as.acid", "metastore.strict.managed.tables"),
)


@dataclass(frozen=True)
class Server:
    version: str
    engine: str  # tez or mr
    refused: list[str]  # optional settings that the server refuses
    unknown: list[str]  # settings that this version lacks
    sorts_nulls_last: bool
    creates_transactional: bool  # by a plain CREATE TABLE
    has_ranger: bool
    acts_as: str  # in HDFS
    yarn: tuple[str, str] | None  # the host and port of the ResourceManager's web page

    @classmethod
    def behind(cls, hive: Hive) -> "Server":
        """Probe the server by changing the connection's settings. Fail if a cache stays on."""
        version, engine = hive.version(), hive.setting(fair.ENGINE)
        building = {fair.ENGINE: engine} | fair.FOR_BUILDING | fair.FOR_SOME_BUILDS
        left = list(dict.fromkeys(fair.prepare(hive) + hive.refusing(building)))
        unknown = [x for x in left if x.startswith("hive.") and hive.setting(x) is None]
        web_address = hive.setting("yarn.resourcemanager.webapp.address")
        yarn = re.fullmatch(r"([\w.-]+):(\d+)", web_address or "")
        return cls(
            version=version,
            engine="tez" if engine == "tez" else "mr",
            refused=[name for name in left if name not in unknown],
            unknown=unknown,
            sorts_nulls_last=hive.is_on("hive.default.nulls.last"),
            creates_transactional=any(hive.is_on(name) for name in MAKE_TRANSACTIONAL),
            has_ranger="ranger" in (hive.setting("hive.security.authorization.manager") or ""),
            acts_as=_acting_user(hive),
            yarn=(yarn[1], yarn[2]) if yarn else None,
        )


def _acting_user(hive: Hive) -> str:
    """Return the user that Hive acts as, whose name is in the session's scratch path."""
    if scratch := hive.setting("_hive.hdfs.session.path"):
        return scratch.rstrip("/").split("/")[-2]
    if hive.is_on("hive.server2.enable.doAs"):
        return hive.address.user
    return re.split("[/@]", hive.address.principal or "hive")[0]
