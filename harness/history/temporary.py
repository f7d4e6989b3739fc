"""The temporary tables of each session, which hide the stored tables of the same names."""

import re

from harness.history.shapes import NAME

CREATE = re.compile(rf"create temporary (?:\w+ )?table (?:if not exists )?({NAME})")
DROP = re.compile(rf"drop table (?:if exists )?({NAME})")
MOST_SESSIONS = 10_000


class TemporaryTables:
    def __init__(self) -> None:
        self._by_session: dict[object, set[str]] = {}

    def named_in(self, shape: str, session: object, database: str | None) -> frozenset[str]:
        """Follow a session's next statement, and return its spellings of temporary tables."""

        def spellings(name: str) -> set[str]:
            bare = name.removeprefix(f"{database}.")
            return {bare, f"{database}.{bare}"} if database and "." not in bare else {name}

        if created := CREATE.match(shape):
            self._by_session.setdefault(session, set()).update(spellings(created[1]))
            if len(self._by_session) > MOST_SESSIONS:
                del self._by_session[next(iter(self._by_session))]
        if not (names := self._by_session.get(session)):
            return frozenset()
        if dropped := DROP.match(shape):
            names -= spellings(dropped[1])
        return frozenset(names.intersection(re.findall(NAME, shape)))
