"""The shipped data sets: their real files, what those are known to give, and DuckDB's answers."""

import csv
import tempfile
from contextlib import closing
from pathlib import Path

from harness.sources import locations, streams
from harness.sources.reading import Reading
from harness.sources.spool import Spool
from harness.sql.statements import bind
from harness.verify.duckdb_reference import DuckDbReference, LocalTable
from harness.workload import catalog

REAL_FILES = {"twpop": "twpop", "nycrash": "nycrash.tar.xz", "airline": "airline.tar.xz"}
POPULATION = [
    *([102, 23_373_517], [103, 23_433_753], [104, 23_492_074]),
    *([105, 23_539_816], [106, 23_571_227], [107, 23_588_932]),
    *([108, 23_603_121], [109, 23_561_236], [110, 23_375_314]),
]
# Date, time, borough, injured and killed.
NIGHTS = [
    ("01/02/2022", "0:00", "MANHATTAN", 1, 0),
    ("01/02/2022", "2:30", "MANHATTAN", 0, 1),
    ("01/02/2022", "6:00", "MANHATTAN", 3, 0),  # the last minute that counts
    ("01/02/2022", "6:01", "MANHATTAN", 9, 9),
    ("01/02/2022", "10:00", "MANHATTAN", 9, 9),  # as text, it is before 6:00
    ("01/02/2022", "1:00", "BRONX", 9, 9),
    ("12/31/2021", "4:00", "MANHATTAN", 2, 1),  # a tie, and the later time
    ("12/31/2021", "3:00", "MANHATTAN", 2, 0),  # the most of each at one time, not their sum
    ("12/31/2021", "3:00", "MANHATTAN", 1, 1),
    ("01/03/2022", "0:00", "MANHATTAN", "", 0),  # an unknown number is not the most
    ("01/03/2022", "0:05", "MANHATTAN", 1, 1),
]
NIGHT_ANSWER = [
    ["2021/12/31", "03:00", 2, 1],
    ["2022/01/02", "02:30", 0, 1],
    ["2022/01/02", "06:00", 3, 0],
    ["2022/01/03", "00:05", 1, 1],
]


def night_files(parent):
    """NIGHTS, shared out among a CSV, a CSV that quotes all, and a TSV with a BOM."""
    generated = next(streams.generated(catalog.find("nycrash"), "small"))
    header = generated.content.readline().decode().strip().split(",")
    rows = [
        [*night[:3], "", "", "", "(40.7, -74.0)", "", "", "", *night[3:], *[0] * 17]
        for night in NIGHTS
    ]
    forms = {
        "plain.csv": ("utf-8", {"lineterminator": "\n"}),
        "quoted.csv": ("utf-8-sig", {"quoting": csv.QUOTE_ALL}),
        "tabs.tsv": ("utf-8-sig", {"delimiter": "\t"}),
    }
    (folder := parent / "nights").mkdir()
    for first, (name, (encoding, dialect)) in enumerate(forms.items()):
        with (folder / name).open("w", encoding=encoding, newline="") as file:
            csv.writer(file, **dialect).writerows([header, *rows[first :: len(forms)]])
    return folder


def check_twpop(answers):
    assert answers["total_by_year"] == POPULATION
    assert answers["one_year_total"] == [[23_375_314]]
    assert answers["densest_townships"][0][0] == "新北市永和區"


def check_nycrash(answers):
    rows = answers["worst_night_crash"]
    dates, _, injured, killed = zip(*rows, strict=True)
    assert (len(rows), len(set(dates)), sum(injured), sum(killed)) == (182, 137, 140, 0)
    assert rows == sorted(rows)


def check_airline(answers):
    departures, arrivals = dict(answers["departure_delays"]), dict(answers["arrival_delays"])
    assert list(departures) == list(arrivals) == list(range(1, 13))
    assert (sum(departures.values()), departures[1]) == (35_492 + 1_189, 3_197)
    assert (sum(arrivals.values()), arrivals[1]) == (42_826 + 1_679, 3_798)


def check_twmask(answers):
    _, _, adult, child = zip(*answers["daily_totals"], strict=True)
    assert (len(adult), sum(adult), sum(child)) == (34, 243_080_584, 576_928_988)
    assert answers["day_by_time_unpruned"] == answers["day_by_time"] != []


CHECKS = {"twpop": check_twpop, "nycrash": check_nycrash, "airline": check_airline}


def duckdb_answers(dataset, source=None):
    """Each query's rows, with the parameters' defaults, and the tally of the last table's lines."""
    workload, tables = catalog.find(dataset), []
    with tempfile.TemporaryDirectory() as scratch:
        for files in locations.source_files(workload, source):
            (folder := Path(scratch, files.table.name)).mkdir()
            with closing(Spool(folder, files.table)) as spool:
                tally = Reading(files, None, spool).tally
            tables.append(LocalTable(files.table, spool.parquet))
        with closing(DuckDbReference(tables)) as reference:
            parameters = workload.definition.parameters.items()
            values = {name: str(reference.row(x.default, name)[0]) for name, x in parameters}
            answers = {
                query.name: list(map(list, reference.rows(bind(query.sql, values), query.name)))
                for query in workload.queries(None)
            }
    return answers, tally
