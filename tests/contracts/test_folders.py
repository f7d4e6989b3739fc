"""The contracts of `Folders` and `Metastore`."""

import uuid
from types import SimpleNamespace

import pytest

from doubles.folders import MemoryFolders, MemoryMetastore
from doubles.fuse import Fuse
from harness.connect import catalog
from harness.errors import HarnessError
from harness.maintain.conversion.metastore import HiveMetastore
from harness.maintain.files.web import WebFiles, path_of
from harness.maintain.journal import PartitionFolder, Version
from harness.maintain.table import UserTable
from harness.sql.spec import Spec


@pytest.fixture
def world(real):
    top = f"hdfs://harness/tmp/{uuid.uuid4().hex}"
    folders = WebFiles(real) if real else MemoryFolders(Fuse())
    put = (lambda url, content: real.hdfs().write(path_of(url), content)) if real else folders.put
    yield SimpleNamespace(top=top, folders=folders, put=put)
    folders.remove(top)


def test_folders(world):
    top, folders = world.top, world.folders
    world.put(f"{top}/a/one", b"1")
    (before,) = folders.listings([f"{top}/a"])
    folders.make_folder(f"{top}/b")
    for old, new in (("a", "b"), ("a", "absent/a"), ("absent", "c")):
        with pytest.raises(HarnessError):
            folders.rename(f"{top}/{old}", f"{top}/{new}")
    with pytest.raises(HarnessError):
        folders.put_guard(f"{top}/absent/guard")
    folders.rename(f"{top}/a", moved := f"{top}/b/k=%3A +&")
    folders.remove_if_empty(moved)
    assert folders.listings([moved, f"{top}/a"]) == [before, {}]
    assert folders.totals(top) == (1, 1)
    folders.discard(f"{moved}/one")
    folders.remove_if_empty(moved)
    assert [folders.exists(x) for x in (moved, f"{top}/absent", f"{top}/b")] == [False, False, True]


def test_a_metastore_never_moves_or_deletes_a_file(world, real):
    name, folder = f"default.contract_{uuid.uuid4().hex[:8]}", f"{world.top}/t"
    world.put(f"{folder}/k=b c/one", b"1")

    def check(metastore, spec):
        places = [
            PartitionFolder(values={"k": x}, folder=f"k={x}")
            for x in ("__HIVE_DEFAULT_PARTITION__", "b c")
        ]
        metastore.create(f"{name}_a", version := Version(spec=spec, places=places), folder)
        metastore.restore(f"{name}_a", spec)
        metastore.rename(f"{name}_a", f"{name}_b")
        assert metastore.is_like(f"{name}_b", version, folder) and not metastore.exists(f"{name}_a")
        assert not metastore.is_like(f"{name}_b", Version(spec=spec, places=places[1:]), folder)
        assert metastore.partition_names(f"{name}_b") == [str(x.values) for x in places]
        metastore.restore(f"{name}_b", spec)
        for _ in range(2):
            metastore.drop(f"{name}_b")
        (listing,) = world.folders.listings([folder])
        assert listing.keys() == {"k=b c/one", *(x.folder for x in places)}

    if not real:
        spec = Spec({"n": "int"}, {"k": "string"}, "text", "none")
        check(MemoryMetastore(Fuse(), world.folders), spec)
        return
    with catalog.connect(real.hive) as hive:
        hive.run(f"CREATE TABLE {name} (n INT) PARTITIONED BY (k STRING)")  # which owns its files
        table = UserTable(real, hive, name)
        check(HiveMetastore(table), table.spec)
        hive.run(f"DROP TABLE {name}")
