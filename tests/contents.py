"""What files hold, as pyarrow and Python read them. The product's proofs use neither."""

import bz2
import gzip
import io
import zlib

import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet as pq

PACKERS = {"": bytes, ".gz": gzip.compress, ".bz2": bz2.compress, ".deflate": zlib.compress}
UNPACKERS = {".gz": gzip.decompress, ".bz2": bz2.decompress, ".deflate": zlib.decompress}


def parquet(table, **options):
    pq.write_table(table, content := io.BytesIO(), **options)
    return content.getvalue()


def orc(table, **options):
    pyarrow.orc.write_table(table, content := pa.BufferOutputStream(), **options)
    return content.getvalue().to_pybytes()


def table_of(content, **options):
    if content.startswith(b"ORC"):
        return pyarrow.orc.read_table(io.BytesIO(content))
    return pq.ParquetFile(io.BytesIO(content), **options).read()


def rows_of(contents):
    """As texts, so that NaN equals NaN, and 0.0 differs from -0.0."""
    tables = (table_of(content) for content in contents)
    return sorted(repr(row) for x in tables for row in x.cast(_plain(x.schema)).to_pylist())


def unpacked(name, content):
    return UNPACKERS.get("." + name.rpartition(".")[2], bytes)(content)


def _plain(type):
    """Python has no object for the furthest dates and times, so they are compared as numbers."""
    if isinstance(type, pa.Schema):
        return pa.schema([each.with_type(_plain(each.type)) for each in type])
    if pa.types.is_struct(type):
        return pa.struct([each.with_type(_plain(each.type)) for each in type])
    if pa.types.is_map(type):
        return pa.map_(_plain(type.key_type), _plain(type.item_type))
    if pa.types.is_list(type):
        return pa.list_(_plain(type.value_type))
    return (
        pa.int64() if pa.types.is_timestamp(type) else pa.int32() if type == pa.date32() else type
    )
