"""CREATE TABLE, from a table's spec."""

from harness.layouts import formats
from harness.layouts.spec import Spec, comment, pairs, quoted, text, typed


def create_table(name: str, spec: Spec, location: str | None = None) -> str:
    kind = "EXTERNAL TABLE" if spec.is_external else "TABLE"
    columns = typed(spec.columns, spec.column_comments)
    clauses = [f"CREATE {kind} {name} ({columns}){comment(spec.comment)}"]
    if spec.keys:
        clauses.append(f"PARTITIONED BY ({typed(spec.keys, spec.column_comments)})")
    if spec.buckets:
        order = f" SORTED BY ({spec.order})" if spec.sort_by else ""
        clauses.append(
            f"CLUSTERED BY ({quoted(spec.bucket_by)}){order} INTO {spec.buckets} BUCKETS"
        )
    clauses += formats.clauses(spec)
    if location:
        clauses.append(f"LOCATION {text(location)}")
    if spec.properties:
        clauses.append(f"TBLPROPERTIES ({pairs(spec.properties)})")
    return "\n".join(clauses)
