"""Made-up collisions in the shape of the portal's exports. The same scale gives the same bytes."""

import csv
import io
import random
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import count, groupby

SEED = 2012
FIRST_DAY = {"small": date(2021, 12, 1), "full": date(2012, 7, 1)}
LAST_DAY = date(2022, 1, 31)
COLLISIONS_A_DAY = 200

HEADER = [
    *("CRASH DATE", "CRASH TIME", "BOROUGH", "ZIP CODE", "LATITUDE", "LONGITUDE", "LOCATION"),
    *("ON STREET NAME", "CROSS STREET NAME", "OFF STREET NAME"),
    *(
        f"NUMBER OF {who} {harm}"
        for who in ("PERSONS", "PEDESTRIANS", "CYCLIST", "MOTORIST")
        for harm in ("INJURED", "KILLED")
    ),
    *(f"CONTRIBUTING FACTOR VEHICLE {number}" for number in range(1, 6)),
    "COLLISION_ID",
    *(f"VEHICLE TYPE CODE {number}" for number in range(1, 6)),
]
ZIP_CODES = {
    "MANHATTAN": 10001,
    "STATEN ISLAND": 10301,
    "BRONX": 10451,
    "BROOKLYN": 11201,
    "QUEENS": 11354,
}
BOROUGHS = [*ZIP_CODES, "", ""]
FACTORS = ["Unspecified", "Driver Inattention/Distraction", "Following Too Closely", "Unsafe Speed"]
VEHICLES = ["Sedan", "Station Wagon/Sport Utility Vehicle", "Taxi", "Bike", "Box Truck", "Bus"]


def files(scale: str) -> Iterator[tuple[str, bytes]]:
    """Yield a file a year: odd years as CSV with no final newline, even years as TSV with a BOM."""
    chance, ids = random.Random(SEED), count(3_000_000)
    first = FIRST_DAY[scale]
    all_days = (first + timedelta(offset) for offset in range((LAST_DAY - first).days + 1))
    for year, days in groupby(all_days, lambda day: day.year):
        rows = [_row(day, next(ids), chance) for day in days for _ in range(COLLISIONS_A_DAY)]
        chance.shuffle(rows)
        text = io.StringIO()
        writer = csv.writer(text, delimiter="," if year % 2 else "\t", lineterminator="\n")
        writer.writerows([HEADER, *rows])
        if year % 2:
            yield f"crashes_{year}.csv", text.getvalue().removesuffix("\n").encode()
        else:
            yield f"crashes_{year}.tsv", text.getvalue().encode("utf-8-sig")


def _row(day: date, collision_id: int, chance: random.Random) -> list[object]:
    # The police round most times, so that collisions share them.
    time = f"{chance.randrange(24)}:{chance.randrange(0, 60, chance.choice([1, 15, 30])):02d}"
    borough = chance.choice(BOROUGHS)
    zip_code = ZIP_CODES[borough] + chance.randrange(14) if borough else ""
    vehicles = chance.choice([1, 2, 2, 2, 3])
    unused = [""] * (5 - vehicles)
    return [
        *(f"{day:%m/%d/%Y}", time, borough, zip_code),
        *_place(chance),
        *_victims(chance),
        *chance.choices(FACTORS, k=vehicles),
        *unused,
        collision_id,
        *chance.choices(VEHICLES, k=vehicles),
        *unused,
    ]


def _place(chance: random.Random) -> list[object]:
    street, avenue = f"{chance.randint(1, 220)} STREET", f"{chance.randint(1, 12)} AVENUE"
    if chance.random() < 0.06:
        return ["", "", "", "", "", f"{chance.randint(1, 999):<10}{avenue}"]
    north, east = round(chance.uniform(40.5, 40.9), 6), round(chance.uniform(-74.2, -73.7), 5)
    return [north, east, f"({north}, {east})", street, avenue, ""]


def _victims(chance: random.Random) -> list[int]:
    harmed = [int(chance.expovariate(1.2)), int(chance.random() < 0.01)]
    by_kind = [0] * 6
    kind = chance.choice([0, 2, 4, 4])
    by_kind[kind : kind + 2] = harmed
    return harmed + by_kind
