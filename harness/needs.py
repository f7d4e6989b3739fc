"""Checks, before any work, that the chosen parts of a job can work together.

A source, a cluster or a layout states what it needs. An engine, a builder or a cluster states what
it lacks, with the reason.
"""

from collections.abc import Iterable, Mapping
from enum import Enum, auto

from harness.errors import InputError


class Need(Enum):
    EXTERNAL_CLUSTER = auto()  # work on a cluster that the harness did not start
    CLUSTER_TABLE = auto()  # read a table of the user's through the metastore
    UPLOAD = auto()  # write files into HDFS
    OTHER_START = auto()  # build from a starting layout that is not one folder of Hive's text
    JSON_SERDE = auto()  # read JSON Lines as Hive 3 and later do
    OBJECT_STORE = auto()  # keep partitions in S3, and count the bytes that are read from them
    TRINO = auto()  # reach a Trino server
    ICEBERG = auto()  # create Iceberg tables through Trino


Lacks = Mapping[Need, str]


def check(needs: set[Need], parts: Iterable[Lacks]) -> None:
    for lacks in parts:
        for need, reason in lacks.items():
            if need in needs:
                raise InputError(reason)
