"""Lists the differences between the user's table and the table that a layout's script creates."""

from collections.abc import Iterable, Iterator, Mapping

from harness.formats.hive.file_formats import row_group_mb
from harness.results.model import DefinitionChange
from harness.sql.spec import Spec

NONE = "none"


def between(before: Spec, after: Spec) -> list[DefinitionChange]:
    return [
        *_differences(_shape(before), _shape(after), shapes_files=True),
        *_differences(_rest(before), _rest(after), shapes_files=False),
    ]


def _differences(
    before: Mapping[str, str], after: Mapping[str, str], shapes_files: bool
) -> Iterator[DefinitionChange]:
    for what in {**before, **after}:
        old, new = before.get(what, NONE), after.get(what, NONE)
        if old != new:
            yield DefinitionChange(what=what, before=old, after=new, shapes_files=shapes_files)


def _shape(spec: Spec) -> dict[str, str]:
    size = row_group_mb(spec)
    return {
        "format": spec.format,
        "codec": spec.codec,
        "partition keys": _listed(spec.keys),
        "buckets": f"{spec.buckets} by {_listed(spec.bucket_by)}" if spec.buckets else NONE,
        "order": spec.order.replace("`", "") or NONE,
        "bloom filters": spec.properties.get("orc.bloom.filter.columns", NONE),
        "row group size": f"{size:.4g} MB" if size else "the default",
    }


def _rest(spec: Spec) -> dict[str, str]:
    kind = "external" if spec.is_external else "managed"
    parameters = spec.serde.parameters if spec.serde else {}
    return {
        "kind": f"{kind}; DROP {'deletes' if spec.owns_files else 'keeps'} the files",
        "columns": _listed(spec.types),
        "SerDe": spec.serde.library if spec.serde else _own_serde(spec.format),
        **{f"SerDe property {name}": repr(value) for name, value in parameters.items()},
        **{f"property {name}": repr(value) for name, value in spec.properties.items()},
        "constraints": _listed(spec.constraints),
        "skewed by": _listed(spec.skewed_by),
    }


def _own_serde(format: str) -> str:
    if format in ("orc", "parquet"):
        return f"Hive's own for {format}"
    return "Hive's own, with Ctrl-A between fields and a backslash to escape"


def _listed(names: Iterable[str]) -> str:
    return ", ".join(names) or NONE
