"""Compacting, converting and undoing in memory, with a crash at every step."""

from fnmatch import fnmatch
from types import SimpleNamespace

import pytest

from doubles.folders import GUARD, ROOT, MemoryFolders, MemoryMetastore
from doubles.fuse import Fuse, each_crash
from harness.errors import HarnessError
from harness.maintain import expiry
from harness.maintain.compaction import names
from harness.maintain.compaction import undo as compaction_undo
from harness.maintain.compaction.exchange import Swap
from harness.maintain.compaction.steps import CompactionSteps
from harness.maintain.conversion import undo as conversion_undo
from harness.maintain.conversion import versions
from harness.maintain.conversion.steps import ConversionSteps
from harness.maintain.files import base
from harness.maintain.files.listing import data_of, parent
from harness.maintain.journal import Compaction, Conversion, Exchange, File, Journal, Merge, Version
from harness.sql.spec import Spec
from warehouse import around

NAME, FOLDER = "shop.sales", f"{ROOT}/sales"
FILES = {"day=1/a": b"1\n", "day=1/b": b"2\n", "day=2/a": b"3\n", "day=2/b": b"4\n"}
ALL, MERGED = [1, 2, 3, 4], "000000_0_copy_100001"
TEXT, ORC = (
    Spec({"n": "int"}, {"day": "string"}, x, "none", properties={"purge": "true"})
    for x in ("text", "orc")
)


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    monkeypatch.setattr(base, "THREADS", 1)


class World:
    """Each method is one command, which starts from the journal as it was last saved."""

    def __init__(self):
        self.fuse, self.stored, self.number = Fuse(), Journal().model_dump_json(), 0
        self.files = MemoryFolders(self.fuse)
        for name, content in FILES.items():
            self.put(name, content)

    def put(self, name, content):
        self.files.put(f"{FOLDER}/{name}", content)

    def overwrite(self, content):
        for name in data_of(self.files.listings([f"{FOLDER}/day=1"])[0]):
            self.files.remove(f"{FOLDER}/day=1/{name}")
        self.put("day=1/a", content)

    def seen(self):
        return self.files.numbers(FOLDER)

    def save(self):
        self.fuse.step()
        self.stored = self.journal.model_dump_json()

    def recover(self):
        self.journal, self.number = Journal.model_validate_json(self.stored), self.number + 1
        self.work, steps = f"{ROOT}/.harness-sales/{self.number}", self.steps()
        for change in self.journal.unfinished:
            steps.resume(change)
        return steps

    def last(self):
        return next((x for x in reversed(self.journal.changes) if x.can_be_undone), None)

    def clean(self):
        """Return the files that are outside the table afterwards."""
        self.recover()
        for change in self.journal.changes:
            expiry.delete(change, self.files)
        self.journal.changes = []
        self.save()
        return [path for path in self.files.contents if not path.startswith(f"{FOLDER}/")]


class Compacted(World):
    """Also implements `RowReadBack`."""

    def steps(self):
        return CompactionSteps(self.files, FOLDER, self.journal, self.save, self, list, 99)

    def read(self, exchanges):
        numbers = {x: y.split() for x, y in self.files.contents.items() if y[:1].isdigit()}
        return {path: [len(x), sum(map(int, x)), 0] for path, x in numbers.items()}

    def analyze(self, exchanges):
        self.fuse.step()

    def change(self):
        steps = self.recover()
        return steps.run(Compaction(number=self.number, table=NAME, work=self.work), self.merge)

    def merge(self, change, outcome):
        exchanges = []
        for day in ("day=1", "day=2"):
            (listing,), aside = self.files.listings([f"{FOLDER}/{day}"]), f"{change.work}/{day}"
            if len(old := data_of(listing)) > 1:
                self.fuse.step()
                self.files.put(
                    f"{aside}/x", b"".join(self.files.contents[f"{FOLDER}/{day}/{x}"] for x in old)
                )
                new = File(
                    name=names.merged(change.number, 0, None, False, old),
                    name_aside="x",
                    entry=self.files.listings([aside])[0]["x"],
                )
                merge = Merge(
                    old=[File(name=x, name_aside=x, entry=y) for x, y in old.items()], new=[new]
                )
                exchanges.append(
                    Exchange(partition=day, values={}, folder=day, aside=aside, merges=[merge])
                )
        return exchanges

    def undo(self):
        steps = self.recover()
        while change := self.last():
            plan = compaction_undo.make(change, FOLDER, self.files)
            if not plan.exchanges:
                break
            self.journal.changes[self.journal.changes.index(change)] = plan.change
            steps.undo(plan.change, plan.exchanges, plan.outcome)


class Converted(World):
    """A converted file holds the same numbers. Its name tells its format."""

    def __init__(self):
        super().__init__()
        self.metastore = MemoryMetastore(self.fuse, self.files)
        self.metastore.tables[NAME] = Version(spec=TEXT, places=self.places(FILES)), FOLDER

    def places(self, files):
        folders = sorted(set(map(parent, data_of(files) if files is not FILES else files)))
        return [versions.usual_place({"day": x.removeprefix("day=")}) for x in folders]

    def seen(self):
        if not self.metastore.exists(NAME):
            return None
        format, files = self.now().spec.format, data_of(self.now().files)
        assert all(
            ("orc" in x) == (format == "orc") for x in files if "late" not in x and x != "day=1/a"
        )
        return super().seen()

    def now(self):
        return self.metastore.tables[NAME][0].model_copy(
            update={"files": self.files.listings([FOLDER])[0]}
        )

    def steps(self):
        queries = SimpleNamespace(await_quiet=list, drain=list)
        return ConversionSteps(self.files, self.metastore, self.journal, self.save, queries, 99)

    def record(self, **more):
        about = {"number": self.number, "table": NAME, "work": self.work, "before": self.now()}
        folders = {"folder": FOLDER, "destination": FOLDER, "retired": f"{self.work}/old"}
        return Conversion(**about, **folders, after=Version(spec=TEXT), **more)

    def rewritten(self, chosen, spec):
        self.files.make_folder(folder := f"{self.work}/new")
        for number, name in enumerate(chosen):
            self.fuse.step()
            new = f"{folder}/{parent(name)}/{spec.format}{self.number}-{number}"
            self.files.put(new, self.files.contents[f"{FOLDER}/{name}"])
        (files,) = self.files.listings([folder])
        return Version(spec=spec, places=self.places(files), files=files)

    def change(self):
        def write(change):
            change.after = self.rewritten(data_of(change.before.files), ORC)

        steps = self.recover()
        if self.now().spec.format == "text":
            return steps.run(self.record(incoming=f"{self.work}/new"), write)
        return None

    def undo(self):
        def write(change):
            written = self.rewritten(conversion_undo.late_files(plan), TEXT)
            conversion_undo.assemble(change, plan, f"{self.work}/new", written)

        steps = self.recover()
        if undone := self.last():
            division = conversion_undo.divide(
                undone, self.now(), *self.files.listings([undone.retired])
            )
            plan = conversion_undo.ReversalPlan(undone, self.now(), TEXT, division)
            steps.run(self.record(incoming=undone.retired, undoes=undone.number), write)

    def clean(self):
        left = super().clean()
        assert list(self.metastore.tables) == [NAME] and self.now().spec.properties
        return left


WORLDS = pytest.mark.parametrize("world", [Compacted, Converted])
STEPS = pytest.mark.parametrize("step", ["change", "undo"])


def crashes(world, step, meanwhile=None):
    def set_up():
        table = world()
        if step == "undo":
            table.change()
            if meanwhile:
                meanwhile(table)
        return table, getattr(table, step)

    return (table for table, _ in each_crash(set_up))


@WORLDS
@STEPS
@pytest.mark.parametrize("then", ["change", "undo"])
def test_after_a_crash_at_any_step_readers_see_each_row_once_or_fail(world, step, then):
    for table in crashes(world, step):
        assert table.seen() in (ALL, None)
        getattr(table, then)()
        assert table.clean() == [] and table.seen() == ALL
        if then == "undo":
            assert table.files.contents == {f"{FOLDER}/{x}": y for x, y in FILES.items()}
        else:
            assert not {f"{FOLDER}/{x}" for x in FILES} & table.files.contents.keys()


@WORLDS
@STEPS
def test_a_second_crash_at_any_step_of_the_recovery_loses_no_row(world, step):
    def set_up(first):
        table = world()
        if step == "undo":
            table.change()
            table.overwrite(b"1\n2\n")
        table.fuse.blows(first, getattr(table, step))
        return table

    for first, _ in enumerate(crashes(world, step)):
        for second in range(100):
            has_crashed = (table := set_up(first)).fuse.blows(second, table.recover)
            assert table.seen() in (ALL, None)
            assert table.clean() == [] and table.seen() == ALL
            if not has_crashed:
                break


@WORLDS
@STEPS
def test_a_file_that_is_written_after_a_crash_at_any_step_is_kept_once(world, step):
    for table in crashes(world, step):
        table.put("day=1/late", b"9\n")
        for then in (table.recover, table.undo, table.clean):
            then()
            assert table.seen() == [*ALL, 9]


@STEPS
def test_rows_that_overwrite_a_partition_after_a_crash_at_any_step_win(step):
    for table in crashes(Compacted, step):
        table.overwrite(b"9\n")
        for then in (table.recover, table.undo, table.clean):
            then()
            assert table.seen() == [3, 4, 9]


def test_a_row_that_is_appended_to_a_file_after_a_crash_at_any_step_is_kept_once():
    for name in ("a", "b", MERGED):
        for table in crashes(Compacted, "change"):
            if content := table.files.contents.get(f"{FOLDER}/day=1/{name}"):
                table.put(f"day=1/{name}", content + b"9\n")
                assert table.clean() == [] and table.seen() == [*ALL, 9]


def test_a_command_that_wakes_after_its_exchange_was_rolled_back_loses_no_row(monkeypatch):
    table = Compacted()
    around(monkeypatch, Swap, "_take_out", before=table.recover)
    table.change()
    assert table.seen() == ALL


def test_a_reader_of_a_pattern_sees_each_row_once_or_a_guard():
    class Patterned(Compacted):
        def put(self, name, content):
            super().put(name.replace("/", "/part-") + ".csv", content)

    for table in crashes(Patterned, "change"):
        matched = [
            y for x, y in table.files.contents.items() if fnmatch(x, f"{FOLDER}/*/part-*.csv*")
        ]
        assert GUARD in matched or sorted(b"".join(matched).split()) == [b"%d" % n for n in ALL]


def test_dropping_the_new_definition_by_hand_loses_no_table():
    for table in crashes(Converted, "change"):
        if table.files.exists(f"{FOLDER}/day=1/a"):
            table.metastore.drop(f"{NAME}__new_1")
            assert table.clean() == [] and table.seen() == ALL


def test_deleting_the_guards_by_hand_loses_no_row():
    for table in crashes(Compacted, "change"):
        for guard in [path for path in table.files.contents if path.endswith(".gz")]:
            table.files.remove(guard)
        assert table.clean() == [] and table.seen() == ALL


@WORLDS
def test_undo_after_later_writes_survives_a_crash_at_any_step(world):
    def write(table):
        table.overwrite(b"8\n")
        table.put("day=2/late", b"9\n")

    for table in crashes(world, "undo", write):
        table.undo()
        assert table.clean() == [] and table.seen() == [3, 4, 8, 9]
        assert table.files.contents[f"{FOLDER}/day=2/a"] == FILES["day=2/a"]


@WORLDS
def test_a_kept_file_that_has_changed_is_never_deleted(world):
    (table := world()).change()
    (kept,) = (path for path in table.files.contents if path.endswith("day=1/a"))
    table.files.put(kept, b"7\n")
    assert table.clean() == [kept]


@WORLDS
def test_a_hidden_file_of_the_users_stays(world):
    (table := world()).put("day=1/_manifest", b"mine")
    for step in (table.change, table.undo, table.clean):
        step()
        assert table.files.contents[f"{FOLDER}/day=1/_manifest"] == b"mine"


@pytest.mark.parametrize("fails", [False, True])
def test_files_that_hive_reads_otherwise_go_back_at_once(fails):
    before, read = (table := Compacted()).files.contents, table.read

    def misread(exchanges):
        if fails and table.files.exists(f"{FOLDER}/day=1/{MERGED}"):
            raise HarnessError("It is broken.")
        return {x: [0, 0, 0] if MERGED in x else y for x, y in read(exchanges).items()}

    table.read = misread
    outcome = table.change()
    assert not outcome.done and "Hive" in outcome.left["day=1"]
    assert table.clean() == [] and table.files.contents == before
