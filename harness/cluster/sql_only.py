"""The workspace on a cluster without WebHDFS, where Hive chooses the folder of each table."""

import re
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext

from harness.cluster.workspace import HadoopWorkspace
from harness.connect.hive import Hive
from harness.errors import InputError

VIEW_MARK = "harness.made"  # a table property
# The starting layout is a view with no table, so it has no fingerprint.
BUILT = re.compile(r"([a-z]\w*)__(?:([a-z](?:_?[a-z0-9])*_?)__([0-9a-f]{12})|(current))")


class SqlOnlyWorkspace(HadoopWorkspace):
    """Has a database, and no folder to claim, lease or remove."""

    @property
    def index(self) -> "TableNameIndex":
        return TableNameIndex(self.folder, lambda: self.hive)

    def claim(self) -> None:
        self.claim_database()

    def may_have_builds(self) -> bool:
        return True

    def leased(self, command: str) -> AbstractContextManager[None]:
        return nullcontext()

    def give_up(self) -> None:
        self._give_up_database(self.hive)

    def _restore_folder(self, undo: ExitStack) -> None: ...

    def _location_clause(self) -> str:
        return ""

    def _database_has_files(self) -> bool:
        return False

    def _require_shareable(self, hive: Hive) -> None:
        """Refuse a view that is named like a starting layout but lacks the harness's mark."""
        database = hive.address.database
        names = (x for (x,) in hive.rows(f"SHOW TABLES IN `{database}`") if x.endswith("__current"))
        properties = {x: str(hive.rows(f"SHOW TBLPROPERTIES `{database}`.`{x}`")) for x in names}
        if taken := [name for name, text in properties.items() if VIEW_MARK not in text]:
            raise InputError(
                f"{database}.{taken[0]} is named like a view of the harness, but the harness did "
                "not create it. Name another `database` in the cluster file, or add `webhdfs`."
            )


class TableNameIndex:
    """Finds a build by its table's name. It records nothing, so no build is ever reused."""

    def __init__(self, root: str, hive: Callable[[], Hive]) -> None:
        self._root, self._hive = root, hive

    def names(self, folder: str) -> list[str]:
        found = (BUILT.fullmatch(name) for (name,) in self._hive().rows("SHOW TABLES"))
        paths = (f"{self._root}/{x[1]}/{x[2] or x[4]}/{x[3] or '0' * 12}" for x in found if x)
        below = (path.removeprefix(f"{folder}/") for path in paths if path.startswith(f"{folder}/"))
        return sorted({path.partition("/")[0] for path in below})

    def view_statements(self, view: str) -> list[str]:
        return [f"ALTER VIEW {view} SET TBLPROPERTIES ('{VIEW_MARK}'='true')"]

    def receipt(self, location: str, path: str) -> None: ...

    def register(self, location: str) -> None: ...

    def keep_receipt(self, path: str, content: bytes) -> None: ...

    def forget(self, path: str) -> None: ...
