"""A report as one self-contained HTML file."""

from urllib.parse import quote

import jinja2
from markupsafe import Markup

from harness.report import charts
from harness.report.document import Report, ScriptFile
from harness.report.wording import CODE, anchor, link, visible


def render(report: Report) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("harness.report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {
        "kind": lambda block: type(block).__name__,
        "svg": lambda chart: Markup(charts.svg(chart)),
        "description": charts.description,
        "prose": _prose,
        "anchor": anchor,
        "link": link,
        "address": _address,
    }
    return visible(environment.get_template("page.html").render(report=report)) + "\n"


def _prose(text: str) -> Markup:
    parts = enumerate(CODE.split(text))
    return Markup().join(Markup("<code>{}</code>").format(x) if at % 2 else x for at, x in parts)


def _address(script: ScriptFile) -> str:
    """Return a link to the script's file, or a data URL if there is no file."""
    if script.path:
        return quote(script.path)
    return f"data:application/sql;charset=utf-8,{quote(script.text, errors='replace')}"
