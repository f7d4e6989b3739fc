"""Folders of numbers, one a line, and a metastore of the tables in them."""

from dataclasses import replace
from itertools import accumulate, count

from harness.errors import UnavailableError
from harness.maintain.files.listing import Entry, data_of, joined, parent

ROOT = "hdfs://harness"
GUARD = b"guard"


class MemoryFolders:
    """Implements `Folders`."""

    def __init__(self, fuse):
        self._nodes, self._fuse, self._clock = {ROOT: (None, 0)}, fuse, count(1)

    @property
    def contents(self):
        return {path: content for path, (content, _) in self._nodes.items() if content is not None}

    def put(self, path, content):
        self._make(parent(path))
        self._nodes[path] = content, next(self._clock)

    def numbers(self, folder):
        """Return what a query reads, or None if it fails."""
        contents = [self._nodes[f"{folder}/{x}"][0] for x in data_of(self.listings([folder])[0])]
        return None if GUARD in contents else sorted(int(x) for y in contents for x in y.split())

    def listings(self, folders, finds_open=True):
        return [
            {
                path.removeprefix(f"{folder}/"): Entry(-1 if data is None else len(data), time)
                for path, (data, time) in sorted(self._nodes.items())
                if path.startswith(f"{folder}/")
            }
            for folder in folders
        ]

    def totals(self, folder):
        sizes = [x.size for x in self.listings([folder])[0].values() if x.size >= 0]
        return len(sizes), sum(sizes)

    def exists(self, path):
        return path in self._nodes

    def rename(self, path, new):
        self._fuse.step()
        if not self.exists(path) or self.exists(new) or not self.exists(parent(new)):
            raise UnavailableError(f"Could not move {path}")
        for old in self._within(path):
            self._nodes[new + old.removeprefix(path)] = self._nodes.pop(old)

    def make_folder(self, folder):
        self._fuse.step()
        self._make(folder)

    def put_guard(self, path):
        self._fuse.step()
        if not self.exists(parent(path)):
            raise UnavailableError(f"Could not write {path}")
        self.put(path, GUARD)

    def remove(self, path):
        self._fuse.step()
        for each in self._within(path):
            del self._nodes[each]

    discard = remove

    def remove_if_empty(self, folder):
        if self._within(folder) == [folder]:
            self.remove(folder)

    def _make(self, folder):
        for each in accumulate(folder.removeprefix(f"{ROOT}/").split("/"), joined, initial=ROOT):
            self._nodes.setdefault(each, (None, 0))

    def _within(self, path):
        return [each for each in self._nodes if f"{each}/".startswith(f"{path}/")]


class MemoryMetastore:
    """Implements `Metastore`."""

    def __init__(self, fuse, folders):
        self.tables, self._fuse, self._folders = {}, fuse, folders

    def exists(self, table):
        return table in self.tables

    def is_like(self, table, version, folder):
        found, place = self.tables[table]
        is_same = found.spec.digest == version.spec.digest and found.places == version.places
        return is_same and place == folder

    def partition_names(self, table):
        return [str(place.values) for place in self.tables[table][0].places]

    def create(self, table, version, folder):
        self._fuse.step()
        self.tables[table] = version.model_copy(deep=True), folder
        self._set(table, {})
        for place in version.places:
            self._folders.make_folder(joined(folder, place.folder))

    def rename(self, table, new):
        assert new not in self.tables
        self._set(table, {})
        self._fuse.step()
        self.tables[new] = self.tables.pop(table)

    def restore(self, table, spec):
        self._set(table, spec.properties)

    def drop(self, table):
        self._fuse.step()
        self.tables.pop(table, None)

    def analyze(self, table, spec):
        self._fuse.step()

    def _set(self, table, properties):
        self._fuse.step()
        version, _ = self.tables[table]
        version.spec = replace(version.spec, properties=properties)
