"""Reads the definition of a user's table from the metastore."""

import json
from collections.abc import Mapping
from typing import Any

from harness.connect import describe_text
from harness.connect.hive import Hive, QueryError
from harness.errors import InputError, TableRefusedError
from harness.sql.spec import SerDe, Spec, text
from harness.workload.table import ClusterTable

OUTPUT_FORMAT = "hive.ddl.output.format"
FORMATS = {
    "TextInputFormat": "text",
    "SequenceFileInputFormat": "sequencefile",
    "RCFileInputFormat": "rcfile",
    "AvroContainerInputFormat": "avro",
    "OrcInputFormat": "orc",
    "MapredParquetInputFormat": "parquet",
}
# Hive sets these properties itself on every table.
BOOKKEEPING = {
    *("COLUMN_STATS_ACCURATE", "EXTERNAL", "SORTBUCKETCOLSPREFIX", "comment", "numFiles"),
    *("numFilesErasureCoded", "numPartitions", "numRows", "rawDataSize", "totalSize"),
    "transient_lastDdlTime",
}


def describe(hive: Hive, own: ClusterTable) -> Spec:
    """Return the table's definition. Its codec is `none`, since only the files show the codec."""
    described = document(hive, own.name)
    if described["tableInfo"]["tableType"] == "VIRTUAL_VIEW":
        raise TableRefusedError(f"{own.name} is a view, and has no files. Name the table under it.")
    return parse(described)


def document(hive: Hive, name: str) -> dict[str, Any]:
    """Return all that Hive says of a table or a view, in the form of its JSON."""
    target = "`{}`.`{}`".format(*name.split("."))
    # JSON is preferred, since the text form is padded and escaped in several ways.
    has_json = not hive.prefer({OUTPUT_FORMAT: "json"})
    try:
        answer = hive.rows(f"DESCRIBE {'EXTENDED' if has_json else 'FORMATTED'} {target}")
    except QueryError as error:
        raise InputError(f"Hive cannot read {name}: {error}\nCheck its name.") from None
    finally:
        hive.prefer({OUTPUT_FORMAT: "text"})
    return json.loads(answer[0][0]) if has_json else describe_text.parse(answer)


def files_and_bytes(
    hive: Hive, database: str, table: str, partition: Mapping[str, str] | None = None
) -> tuple[int, int]:
    """Return the number and size of the files of a table or a partition, as Hive lists them."""
    values = ", ".join(f"`{key}`={text(value)}" for key, value in (partition or {}).items())
    which = f" PARTITION ({values})" if values else ""
    answer = hive.rows(f"SHOW TABLE EXTENDED IN `{database}` LIKE '{table}'{which}")
    facts = dict(line.partition(":")[::2] for line, *_ in answer if line)
    figures = [facts.get(name, "").strip() for name in ("totalNumberFiles", "totalFileSize")]
    if not all(map(str.isdecimal, figures)):
        raise InputError(
            f"Hive reports no size for {database}.{table}. Add `webhdfs` to the cluster file."
        )
    return int(figures[0]), int(figures[1])


def parse(described: Mapping[str, Any]) -> Spec:
    table = described["tableInfo"]
    files, parameters = table["sd"], table["parameters"]
    keys = {key["name"]: key["type"] for key in table["partitionKeys"]}
    reader = (files["inputFormat"] or "").rpartition(".")[2]
    return Spec(
        # A SerDe may give other types than were declared, and queries see those.
        columns={x["name"]: x["type"] for x in described["columns"] if x["name"] not in keys},
        keys=keys,
        format=FORMATS.get(reader, reader),
        codec="none",
        serde=SerDe(
            files["serdeInfo"]["serializationLib"],
            {
                name: value
                for name, value in sorted(files["serdeInfo"]["parameters"].items())
                if (name, value) != ("serialization.format", "1")  # Hive's own default
            },
            files["inputFormat"] or "",
            files["outputFormat"] or "",
        ),
        bucket_by=[name.lower() for name in files["bucketCols"]],
        buckets=files["numBuckets"] if files["bucketCols"] else None,
        sort_by=[each["col"].lower() for each in files["sortCols"]],
        descending=[each["col"].lower() for each in files["sortCols"] if not each["order"]],
        properties={name: parameters[name] for name in sorted(parameters.keys() - BOOKKEEPING)},
        comment=parameters.get("comment"),
        column_comments={
            column["name"]: column["comment"]
            for column in [*files["cols"], *table["partitionKeys"]]
            if column.get("comment") is not None
        },
        is_external=table["tableType"] == "EXTERNAL_TABLE",
        constraints=[
            kind for x, (_, kind) in describe_text.CONSTRAINTS.items() if described.get(x)
        ],
        skewed_by=(files.get("skewedInfo") or {}).get("skewedColNames", []),
    )
