"""The seven rows of `customers.csv`, a file each, as single INSERTs would leave them."""

from collections.abc import Iterator
from pathlib import Path

HEADER = "id,name,age,address,salary"


def files(scale: str) -> Iterator[tuple[str, bytes]]:
    """Yield the same seven files at every scale."""
    rows = Path(__file__).with_name("customers.csv").read_text().splitlines()
    for number, row in enumerate(rows, start=1):
        yield f"customer-{number}.csv", f"{HEADER}\n{row}\n".encode()
