"""Tiering's journal, on a table and files in memory."""

import pytest

from doubles.fuse import each_crash
from doubles.tiers import MemoryCatalog
from harness.maintain.tier import commands, journal
from harness.maintain.tier.journal import Move, TierJournal
from harness.maintain.tier.plan import Choice
from harness.maintain.tier.transfer import Transfer

DAYS = {"1": {"a": b"1\n", "b": b"2\n"}, "2": {"a": b"3\n"}, "3": {"a": b"4\n"}}
ROWS = {day: sorted(files.values()) for day, files in DAYS.items()}
OUT, BACK = Choice(keep_newest=1, to="s3a://cold"), Choice()
HOT, COLD = "hdfs://harness/sales/day=1", "s3a://cold/default/sales/day=1"


def carry_out(table, choice):
    return commands.carry_out(choice, table, table.files, table.hdfs, 0)


def is_finished(table):
    """No move is under way, and each file is there once."""
    return not journal.load(table.hdfs, table.name).moves and len(table.files.contents) == 4


@pytest.mark.parametrize("then", [OUT, BACK], ids=["then out", "then back"])
@pytest.mark.parametrize("first", [OUT, BACK], ids=["out", "back"])
def test_a_crash_at_any_step_loses_no_row_and_the_next_command_recovers(first, then):
    def set_up():
        table = MemoryCatalog(DAYS)
        if first is BACK:
            carry_out(table, OUT)
        return table, lambda: carry_out(table, first)

    for table, _ in each_crash(set_up):
        assert table.rows() == ROWS
        assert not carry_out(table, then).skipped
        assert table.rows() == ROWS and is_finished(table)
        assert [each.is_hot for each in table.partitions()] == [then is BACK, then is BACK, True]


def test_a_second_crash_at_any_step_of_the_recovery_loses_no_row():
    def moving():
        table = MemoryCatalog(DAYS)
        return table, lambda: carry_out(table, OUT)

    for first, _ in enumerate(each_crash(moving)):
        for second in range(12):
            table, work = moving()
            table.fuse.blows(first, work)
            table.fuse.blows(second, work)
            assert table.rows() == ROWS
            work()
            assert table.rows() == ROWS and is_finished(table)


def test_a_row_that_is_written_after_a_crash_at_any_step_is_never_deleted():
    def set_up():
        table = MemoryCatalog(DAYS)
        return table, lambda: carry_out(table, OUT)

    for table, work in each_crash(set_up):
        table.files.put(f"{table.places['1']}/late", b"9\n")
        work()
        assert table.rows() == ROWS | {"1": [b"1\n", b"2\n", b"9\n"]}


def test_the_old_copy_stays_while_a_query_outlasts_the_grace_period():
    table = MemoryCatalog(DAYS)
    outcome = commands.carry_out(
        OUT, table, table.files, table.hdfs, 0, await_queries=lambda: ["q7"]
    )
    assert "while the query q7 runs" in outcome.skipped["day=1"] and table.files.below(HOT)
    table.files.put(f"{HOT}/slow", b"9\n")
    carry_out(table, OUT)
    assert table.rows()["1"] == [b"1\n", b"2\n", b"9\n"]


def test_a_file_that_reaches_the_old_folder_after_the_move_is_named():
    carry_out(table := MemoryCatalog(DAYS), OUT)
    table.files.put(f"{HOT}/slow", b"9\n")
    assert f"{HOT} holds slow" in carry_out(table, OUT).skipped["day=1"]


class Switched(MemoryCatalog):
    """The one partition has just been pointed at its copy."""

    def __init__(self):
        super().__init__({"1": {"a": b"1\n"}})
        self.files.put(f"{COLD}/a", b"1\n")
        self.places["1"] = COLD

    @property
    def folders(self):
        return {path.removesuffix("/a") for path in self.files.contents}

    def finish(self, phase):
        (listing,), (digest,) = self.files.listings([HOT]), self.files.digests([f"{HOT}/a"])
        ends = {"source": HOT, "destination": COLD, "listing": listing, "digests": {"a": digest}}
        move = Move(name="day=1", values={"day": "1"}, phase=phase, last_used=1, **ends)
        transfer = Transfer(
            self, TierJournal(table=self.name, moves=[move]), self.files, lambda: None, 0
        )
        transfer.resume()
        assert transfer.journal.moves == []
        return transfer.outcome.skipped.get("day=1", "")


@pytest.mark.parametrize("phase", ["copying", "switching", "waiting", "withdrawing"])
def test_a_renamed_partition_keeps_its_copy(phase):
    table = Switched()
    table.places = {"2": COLD}
    assert "the partition day=2" in table.finish(phase)
    assert table.folders == {HOT, COLD}


@pytest.mark.parametrize("phase", ["waiting", "releasing"])
@pytest.mark.parametrize("place", [HOT, f"{HOT}/below", Switched.location])
@pytest.mark.parametrize("owner", ["the partition day=2", "the table d.other"])
def test_an_original_that_gains_an_owner_stays(owner, place, phase):
    table = Switched()
    if "table" in owner:
        table.others = [(place, "d.other")]
    else:
        table.places["2"] = place
    assert owner in table.finish(phase)
    assert table.folders == {HOT, COLD}


@pytest.mark.parametrize("live", [HOT, COLD])
def test_the_copy_that_nothing_points_at_goes(live):
    table = Switched()
    table.places = {"1": live, "10": f"{HOT}0"}
    table.finish("waiting")
    assert table.folders == {live}
