"""Choosing a report's format, and writing it."""

from importlib import import_module
from pathlib import Path

from harness.report.document import Report

# Renderers are imported on demand, because the HTML page needs matplotlib, which is slow to import.
RENDERERS = {"html": "page", "markdown": "markdown", "csv": "sheet", "junit": "junit"}
SUFFIXES = {".html": "html", ".htm": "html", ".md": "markdown", ".csv": "csv", ".xml": "junit"}


def render(report: Report, format: str) -> str:
    return import_module(f"harness.report.{RENDERERS[format]}").render(report)


def write(report: Report, file: Path, format: str | None = None) -> None:
    """Write the report in this format, or in the format that the file's suffix implies."""
    text = render(report, format or SUFFIXES[file.suffix])
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")
