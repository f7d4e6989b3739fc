import json

import pytest

from harness.sources.delimited import records
from harness.sources.reading import Reading
from harness.workload import catalog
from support import in_process, only_table, shared, workload

TYPED = [{"name": "year", "type": "int"}, {"name": "town"}, {"name": "total", "type": "int"}]
ALL_STRINGS = [{"name": column["name"]} for column in TYPED]
ROWS = 60
TABLE = "year,town,total\n" + "".join(f"110,town {n},{n}\n" for n in range(ROWS))
NOTE = ",Counted at the end of the year,"


@pytest.fixture(params=[1, 40, records.CHUNK_CHARACTERS], ids="chunks of {}".format)
def count(request, tmp_path, monkeypatch):
    """The rows beyond TABLE's, the notes and the rejects that an ending adds."""
    monkeypatch.setattr(records, "CHUNK_CHARACTERS", request.param)

    def count(columns, ending):
        (tmp_path / "f.csv").write_bytes((TABLE + ending).encode(errors="surrogateescape"))
        dataset = catalog.find(str(workload(tmp_path / "own", columns)))
        reading = Reading(only_table(dataset, tmp_path / "f.csv"), None, head=1000)
        tally = reading.tally
        counts = (tally.rows - ROWS, tally.footnote_lines, tally.rejected_rows)
        lines = len((TABLE + ending).splitlines())
        assert tally.header_lines + tally.blank_lines + ROWS + sum(counts) == tally.lines == lines
        assert len(reading.head) == tally.rows
        return counts

    return count


@pytest.mark.parametrize("columns", [TYPED, ALL_STRINGS], ids=["typed", "strings"])
@pytest.mark.parametrize(
    ("ending", "counts"),
    [
        (f",,\n{NOTE}\n{NOTE}", (0, 2, 0)),
        (f'\n"Source: the ministry, 2021",,\n\n{NOTE}\n,,\n', (0, 2, 0)),
        (f"110,to\n,,\n{NOTE}\n", (0, 1, 1)),
        (f"\n11\n\n{NOTE}\n", (0, 1, 1)),
        ("11", (0, 0, 1)),
        ("\n11", (0, 0, 1)),
        ("\n11000", (0, 0, 1)),
        ("\n110,a town with a long name", (0, 0, 1)),
        ('\n110,"a town with a long name', (0, 0, 1)),
        ('\n"110,a town,5",,,', (0, 0, 1)),
        ("\n110;a town;5\n", (0, 0, 1)),
        ("\n,a long name with \0\0,\n", (0, 0, 1)),
        ("\n,a long name with \udce5,\n", (0, 0, 1)),
    ],
    ids=ascii,
)
def test_notes_are_told_from_damaged_rows(count, columns, ending, counts):
    assert count(columns, ending) == counts


@pytest.mark.parametrize(
    ("ending", "rows"),
    [(f"{NOTE}\n", 0), (f"\n{NOTE}\n110,town,1\n", 1), ("\n110,,\n", 0), ("\n,town 1,\n", 0)],
    ids=["not set off", "above a row", "a lone number", "a lone name"],
)
def test_any_other_sparse_line_is_judged_as_a_row(count, ending, rows):
    assert count(TYPED, ending) == (rows, 0, 1)
    assert count(ALL_STRINGS, ending) == (rows + 1, 0, 0)


@pytest.mark.parametrize("columns", [TYPED, ALL_STRINGS], ids=["typed", "strings"])
def test_a_short_line_is_a_note_only_if_it_says_so(count, columns):
    assert count(columns, "\nSource: the ministry\n") == (0, 1, 0)
    assert count(columns, "\nBosnia and Herzegovina\n") == (0, 0, 1)


def test_inspect_accounts_for_the_real_notes():
    source = shared("twpop")
    done = in_process("inspect", "--dataset", "twpop", "--source", source, "--json")
    found = json.loads(done.stdout)
    kinds = [found[kind] for kind in ("header_lines", "rows", "blank_lines", "note_lines")]
    assert kinds == [9 * 2, 9 * 370, 9, 29]
    assert sum(kinds) == sum(len(file.read_bytes().splitlines()) for file in source.iterdir())
    assert found["first_notes"][0]["line"] == 374
    assert "look like footnotes (29)" in done.stderr
