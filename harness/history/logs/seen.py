"""The ids of the queries that were read, since files may overlap."""

from collections import defaultdict


class SeenIds:
    """A set that takes 8 bytes for each id, as a log can hold many millions of them."""

    def __init__(self) -> None:
        self._buckets = defaultdict[bytes, bytearray](bytearray)

    def add(self, query_id: str) -> bool:
        """Remember the id, and return whether it is new."""
        digest = hash(query_id).to_bytes(8, "little", signed=True)
        if digest in (bucket := self._buckets[digest[:2]]):
            return False
        bucket += digest
        return True
