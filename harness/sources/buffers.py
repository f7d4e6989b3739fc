"""Reads Arrow's string arrays as plain bytes, which is far faster than a call for each value."""

import numpy as np
import pyarrow as pa


def offsets(texts: pa.Array) -> np.ndarray:
    """Return where each value starts, and where the last value ends."""
    if not len(texts):
        return np.zeros(1, np.int32)
    return np.frombuffer(texts.buffers()[1], np.int32, len(texts) + 1, 4 * texts.offset)


def lengths(texts: pa.Array) -> np.ndarray:
    return np.diff(offsets(texts))


def content(texts: pa.Array) -> bytes:
    ends = offsets(texts)
    return texts.buffers()[2][int(ends[0]) : int(ends[-1])].to_pybytes() if ends[-1] else b""


def counts(texts: pa.Array, wanted: bytes) -> np.ndarray:
    """Count in each value the places where these bytes follow each other."""
    data, ends = content(texts), offsets(texts)
    if wanted not in data:
        return np.zeros(len(texts), np.int64)
    every, starts = np.frombuffer(data, np.uint8), ends - ends[0]
    places = np.flatnonzero(every[: len(data) - len(wanted) + 1] == wanted[0])
    for step, byte in enumerate(wanted[1:], 1):
        places = places[every[places + step] == byte]
    last = np.maximum(starts[:-1], starts[1:] - len(wanted) + 1)
    return np.searchsorted(places, last) - np.searchsorted(places, starts[:-1])


def has_only(texts: pa.Array, characters: bytes) -> bool:
    return not content(texts).translate(None, characters)


def translated(texts: pa.Array, table: bytes) -> pa.Array:
    valid, ends, data = texts.buffers()
    changed = pa.py_buffer(data.to_pybytes().translate(table))
    return pa.Array.from_buffers(
        texts.type, len(texts), [valid, ends, changed], offset=texts.offset
    )


def is_true(flags: pa.Array) -> np.ndarray:
    return flags.fill_null(False).to_numpy(zero_copy_only=False)
