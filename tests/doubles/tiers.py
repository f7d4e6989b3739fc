"""A partitioned table of numbers, one a line, with its files in HDFS and in a store."""

import hashlib
from itertools import count

from doubles.files import MemoryFiles
from doubles.fuse import Fuse
from harness.connect.catalog import Partition
from harness.maintain.files.listing import Entry


class MemoryCatalog:
    """Implements `PartitionCatalog`."""

    name, location = "default.sales", "hdfs://harness/sales"

    def __init__(self, days):
        """Create the table from `days`, which holds each partition's files by name."""
        self.fuse = Fuse()
        self.files, self.hdfs = MemoryStores(self.fuse), MemoryFiles(self.fuse)
        self.places, self.others = {day: f"{self.location}/day={day}" for day in days}, []
        for day, files in days.items():
            for name, content in files.items():
                self.files.put(f"{self.places[day]}/{name}", content)

    def partitions(self):
        found = (Partition({"day": day}, place) for day, place in self.places.items())
        return sorted(found, key=lambda each: each.age_order)

    def keys_where(self, condition):
        """Select partitions. Only equalities that are joined by OR are understood."""
        return [{"day": x} for x in self.places if not condition or f"'{x}'" in condition]

    def point(self, values, location):
        self.fuse.step()
        self.places[values["day"]] = location

    def read(self, partitions):
        found = (self.files.below(self.places[each["day"]]) for each in partitions)
        return {
            path: [len(content.split()), sum(map(int, content.split()))]
            for files in found
            for path, content in files.items()
        }

    def others_locations(self):
        return iter(self.others)

    def rows(self):
        """Return what a query would see now."""
        return {day: sorted(self.files.below(x).values()) for day, x in self.places.items()}


class MemoryStores:
    """Implements `TierFiles`."""

    def __init__(self, fuse):
        self.contents, self._changed, self._fuse, self._clock = {}, {}, fuse, count()

    def put(self, path, content):
        self.contents[path], self._changed[path] = content, next(self._clock)

    def below(self, folder):
        return {x: data for x, data in self.contents.items() if x.startswith(f"{folder}/")}

    def listings(self, folders):
        return [
            {
                path.removeprefix(f"{folder}/"): Entry(len(content), self._changed[path], False)
                for path, content in self.below(folder).items()
            }
            for folder in folders
        ]

    def digests(self, paths):
        found = map(self.contents.get, paths)
        return ["absent" if each is None else hashlib.sha256(each).hexdigest() for each in found]

    def copy(self, job, pairs):
        for source, destination in pairs:
            self._fuse.step()
            self.put(destination, self.contents[source])

    def stop(self, job):
        """Do nothing, because the crash has already stopped the copy."""

    def delete(self, folder, names):
        for name in names:
            self._fuse.step()
            self.contents.pop(f"{folder}/{name}", None)
        return not self.below(folder)
