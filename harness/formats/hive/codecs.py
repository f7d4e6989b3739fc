"""Finds the codec that a file on the cluster was written with."""

import re
from collections.abc import Mapping

import pyarrow.orc
import pyarrow.parquet

from harness.connect.hdfs import Hdfs
from harness.connect.s3 import S3
from harness.formats.hive.file_formats import HADOOP_CODECS, plain_codec

HEADER_BYTES = 256
AVRO_HEADER_BYTES = 2**20  # it holds the schema too
AVRO_CODEC = re.compile(rb"avro\.codec.(deflate|snappy|bzip2|xz|zstandard)", re.DOTALL)


def of_largest(sizes: Mapping[str, int], format: str, files: Hdfs | S3) -> str:
    path = max(sizes, key=sizes.__getitem__)
    file = files.open(path, sizes[path])
    if format == "orc":
        return plain_codec(pyarrow.orc.ORCFile(file).compression)
    if format == "parquet":
        return plain_codec(pyarrow.parquet.read_metadata(file).row_group(0).column(0).compression)
    if format == "avro":
        named = AVRO_CODEC.search(file.read(AVRO_HEADER_BYTES))
        return named[1].decode() if named else "none"
    if format in ("sequencefile", "rcfile"):
        header = file.read(HEADER_BYTES)
        found = (name for name, (java, _) in HADOOP_CODECS.items() if java.encode() in header)
        return next(found, "none")
    return assumed(path, format)


def assumed(path: str, format: str) -> str:
    """Guess the codec: from the file name for text, and the default for a columnar format."""
    named = (name for name, (_, end) in HADOOP_CODECS.items() if path.endswith(end))
    return {"orc": "zlib", "parquet": "snappy"}.get(format) or next(named, "none")
