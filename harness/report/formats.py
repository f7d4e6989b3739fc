"""Writes a report as HTML or Markdown, its records as CSV, or its checks as JUnit XML."""

import csv
import io
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

from harness.report import markdown
from harness.report.document import Report
from harness.report.wording import visible

SUFFIXES = {".html": "html", ".htm": "html", ".md": "markdown", ".csv": "csv", ".xml": "junit"}
FORMULA_STARTS = ("=", "+", "-", "@")


def render(report: Report, format: str) -> str:
    return RENDERERS[format](report)


def write(report: Report, file: Path, format: str | None = None) -> None:
    """Write the report in this format, or in the format that the file's suffix implies."""
    text = render(report, format or SUFFIXES[file.suffix])
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")


def _html(report: Report) -> str:
    from harness.report import page  # imported late, because matplotlib is slow to import

    return page.render(report)


def _csv(report: Report) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows([list(record) for record in report.records[:1]])
    writer.writerows(map(_csv_field, record.values()) for record in report.records)
    return text.getvalue()


def _csv_field(value: object) -> object:
    if not isinstance(value, str):
        return value
    return ("'" if value.lstrip().startswith(FORMULA_STARTS) else "") + visible(value)


def _junit(report: Report) -> str:
    """Render the checks as JUnit XML, which CI systems show as tests."""
    outcomes = Counter(check.outcome for check in report.checks)
    totals = {
        "tests": str(len(report.checks)),
        "failures": str(outcomes["failure"]),
        "errors": str(outcomes["error"]),
        "skipped": str(outcomes["skipped"]),
    }
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(root, "testsuite", totals, name=report.title)
    for check in report.checks:
        names = {"classname": check.group, "name": check.name, "time": f"{check.seconds:.3f}"}
        case = ElementTree.SubElement(suite, "testcase", names)
        if check.outcome != "passed":
            ElementTree.SubElement(case, check.outcome, message=check.message)
    notes = [report.decision.headline, *report.notes]
    ElementTree.SubElement(suite, "system-out").text = "\n".join(notes)
    ElementTree.indent(root)
    return visible(ElementTree.tostring(root, "utf-8", xml_declaration=True).decode()) + "\n"


RENDERERS = {"html": _html, "markdown": markdown.render, "csv": _csv, "junit": _junit}
