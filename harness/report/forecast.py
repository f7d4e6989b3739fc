"""What was predicted: as sections of a run's report, or as a report of its own."""

import json
from collections.abc import Iterator
from typing import Any

from harness.report import filters, layout_words
from harness.report.document import (
    RECOMMENDED,
    Bar,
    Bars,
    Block,
    ChartPoint,
    Code,
    Decision,
    Fact,
    Gallery,
    Heading,
    Mark,
    Paragraph,
    Report,
    Scatter,
    Table,
)
from harness.report.notes import reservation
from harness.report.wording import ABSENT, change, count, seconds, size
from harness.results.advice import MeasuredFigures, SavedForecast, figures
from harness.results.forecast import Forecast, LayoutForecast
from harness.results.model import LayoutDefinition, Result

BEST_FEW = 5
NOT_CALIBRATED = (
    "No cluster was timed, so the seconds are those of a small cluster of two cores. Rely on the "
    "bytes and on the order of the layouts."
)


def report(forecast: SavedForecast) -> Report:
    """Build the report of a run that measured nothing."""
    base, best = forecast.candidate(forecast.base), forecast.candidate(forecast.recommended)
    notes = ["Every figure is a prediction. No layout was built, and no query was timed."]
    if best is base:
        headline = "Prediction: leave the data as it is."
        facts = [Fact("Predicted gain", "Not worth a rewrite", forecast.reason)]
    else:
        headline = f"Prediction: use the {best.name} layout."
        if len(forecast.shares) < 2:
            words = layout_words.of(LayoutDefinition.model_validate(best.definition), in_full=True)
            headline = f"Prediction: use the {best.name} layout, which is {words}."
        notes[0] += f" {forecast.how_to_measure}"
        times = f"from {seconds(base.seconds)} to {seconds(best.seconds)}"
        facts = [Fact("Predicted query time", change(best.seconds / base.seconds), times)]
        if len(forecast.shares) > 1:
            facts.append(Fact("Stored as", best.name, _described(forecast, best)))
    facts += [
        Fact("Predicted size", _stored(best), "" if best is base else f"was {_stored(base)}"),
        Fact("Layouts predicted", f"{len(forecast.candidates):,}", f"for {forecast.engine}"),
        Fact("Predicted from", _sampled(forecast)),
    ]
    notes += [] if forecast.is_calibrated else [NOT_CALIBRATED]
    other = best if best is not base else next((x for x in forecast.candidates if x != base), base)
    compared = list({each.name: each for each in (base, other)}.values())
    bars = [
        Bar(each.name, each.seconds, at, remark=RECOMMENDED * (each is best))
        for at, each in enumerate(compared)
    ]
    chart = Bars("Predicted mean query time", "seconds", bars)
    explained = [base.name, best.name]
    return Report(
        title=f"{forecast.workload}: layouts predicted, and not measured",
        decision=Decision(headline, "unsure", facts, chart, reservation(notes)),
        notes=notes,
        summary=[
            *([] if best is base else _recommended(forecast, best, forecast.reason)),
            *_by_query(forecast, compared),
            *_candidates(forecast, best.name),
            *filters.blocks(forecast, explained),
        ],
        details=list(filters.rewritten_queries(forecast, explained)),
    )


def recommended(result: Result) -> Iterator[Block]:
    """Describe the layout that the measurement chose, and say if the prediction chose another."""
    if not (forecast := result.forecast):
        return
    chosen, favourite = _chosen(result, forecast), forecast.recommended
    overruled = f"The prediction favoured {favourite}, but the measurement has the last word."
    if chosen and chosen != forecast.base:
        reason = f"As predicted: {forecast.reason}" if chosen == favourite else overruled
        yield from _recommended(forecast, forecast.candidate(chosen), reason)
    elif chosen and chosen != favourite:
        yield Paragraph(overruled)


def evidence(result: Result) -> Iterator[Block]:
    if forecast := result.forecast:
        if not result.prediction:  # otherwise a sample was measured, and the whole predicted
            yield from _beside(forecast, figures(result))
        yield from _candidates(forecast, _chosen(result, forecast))
        yield from filters.blocks(forecast, _explained(result, forecast))


def details(result: Result) -> Iterator[Block]:
    if forecast := result.forecast:
        yield from filters.rewritten_queries(forecast, _explained(result, forecast))


def _chosen(result: Result, forecast: Forecast) -> str | None:
    name = figures(result).recommended
    return name if any(each.name == name for each in forecast.candidates) else None


def _explained(result: Result, forecast: Forecast) -> list[str]:
    """Return the starting layout and the chosen one, or else the one that was predicted to win."""
    chosen, known = _chosen(result, forecast), {each.layout for each in forecast.filters}
    known.discard(forecast.base)
    return [forecast.base, chosen if chosen and chosen in known else forecast.recommended]


def _recommended(forecast: Forecast, layout: LayoutForecast, reason: str) -> Iterator[Block]:
    yield Heading("Recommended layout")
    yield Paragraph(reason)
    rows = [
        [f"{table}: {what}" if table else what, value]
        for table, storage in _storages(forecast, layout).items()
        for what, value in _settings(storage).items()
    ]
    yield Table(["Setting", layout.name], rows)
    yield Paragraph("This is its line under `layouts` in workload.yaml:")
    yield Code(f"{layout.name}: {json.dumps(layout.definition)}")


def _storages(forecast: Forecast, layout: LayoutForecast) -> dict[str, dict[str, Any]]:
    """Return the keys of each table's storage. The name is empty if all tables share them."""
    if not (tables := layout.definition.get("tables")):
        return {"": layout.definition}
    others = {key: value for key, value in layout.definition.items() if key != "tables"}
    return tables | ({"other tables": others} if len(tables) < len(forecast.shares) else {})


def _settings(keys: dict[str, Any]) -> dict[str, str]:
    own, backwards = LayoutDefinition.model_validate(keys), keys.get("descending", [])
    is_kept, groups = own.format == "table", "Stripes" if own.format == "orc" else "Row groups"
    settings = {
        "Format": "as it is" if is_kept else own.format,
        "Codec": not is_kept and (own.codec or "the format's default"),
        "Partitions": ", ".join(own.partition_by),
        "Sort order": ", ".join(f"{x} descending" if x in backwards else x for x in own.sort_by),
        "Buckets": own.buckets and f"{own.buckets} by {', '.join(own.bucket_by)}",
        "Bloom filters": ", ".join(own.bloom_filters),
        "Files": (own.file_mb and f"up to {own.file_mb} MB")
        or (own.source_mb_per_file and f"one for each {own.source_mb_per_file:,} MB of the source"),
        groups: own.row_group_mb and f"{own.row_group_mb} MB",
    }
    return {what: str(value) for what, value in settings.items() if value}


def _described(forecast: Forecast, layout: LayoutForecast) -> str:
    storages = _storages(forecast, layout).items()
    texts = (
        (table, layout_words.of(LayoutDefinition.model_validate(keys))) for table, keys in storages
    )
    return " / ".join(f"{table}: {text}" if table else text for table, text in texts)


def _stored(layout: LayoutForecast) -> str:
    return f"{size(layout.bytes)} in {count(layout.files, 'file')}"


def _sampled(forecast: Forecast) -> str:
    least = min(forecast.shares.values(), default=1)
    if least >= 1:
        return "all rows"
    return f"{'at least ' if len(forecast.shares) > 1 else ''}{100 * least:.2g}% of the rows"


def _by_query(forecast: Forecast, layouts: list[LayoutForecast]) -> Iterator[Block]:
    header = ["Query", "Layout", "Predicted time", "Predicted bytes read", "Predicted files read"]
    rows = [
        [query, layout.name, seconds(x.seconds), size(x.bytes_read), f"{x.files_read:,}"]
        for query in forecast.weights
        for layout in layouts
        if (x := layout.queries.get(query))
    ]
    yield Heading("Predicted by query")
    yield Table(header, rows, numeric=header[2:])
    if values := [f"{name} = {value}" for name, value in forecast.parameters.items()]:
        yield Paragraph(f"Parameters: {', '.join(values)}.")


def _beside(forecast: Forecast, measured: MeasuredFigures) -> Iterator[Block]:
    known = {each.name: each for each in forecast.candidates}
    built = [(known[name], each) for name, each in measured.layouts.items() if name in known]
    header = ["Layout", "Predicted size", "Measured size", "Predicted files", "Measured files"]
    rows = [
        [x.name, size(x.bytes), size(y.bytes), f"{x.files:,}", f"{y.files:,}"] for x, y in built
    ]
    yield Heading("Predicted and measured")
    yield Table(header, rows, numeric=header[1:])
    header = ["Query", "Layout", "Predicted bytes read", "Measured bytes read"]
    header += ["Predicted time", "Measured time"]
    rows = [
        [
            *(query, layout.name, size(x.bytes_read), size(y.bytes_read), seconds(x.seconds)),
            seconds(y.seconds) if y.seconds else ABSENT,
        ]
        for query in forecast.weights
        for layout, found in built
        if (x := layout.queries.get(query)) and (y := found.queries.get(query))
    ]
    yield Table(header, rows, numeric=header[2:])


def _candidates(forecast: Forecast, chosen: str | None) -> Iterator[Block]:
    marks: dict[str, Mark] = {forecast.base: "starting"}
    if chosen and chosen != forecast.base:
        marks[chosen] = "recommended"
    header = ["Layout", "Rank", "Predicted time", "Predicted size", "Predicted files", "Stored as"]
    rows = [
        [
            f"{x.name} ({marks[x.name]})" if x.name in marks else x.name,
            *(f"{rank:,}", seconds(x.seconds), size(x.bytes), f"{x.files:,}"),
            _described(forecast, x),
        ]
        for rank, x in enumerate(forecast.candidates, 1)
        if rank <= BEST_FEW or x.is_own or x.name in (*marks, forecast.recommended, forecast.rival)
    ]
    yield Heading("Predicted layouts")
    yield Paragraph(
        f"The prediction ranked {count(len(forecast.candidates), 'layout')} from "
        f"{_sampled(forecast)}. These are the best, and the workload's own. The time is the "
        "weighted mean of the queries' times. The rank also counts writing and storage."
    )
    yield Table(header, rows, numeric=header[1:-1], sentences=header[-1:])
    points = [ChartPoint(x.bytes, x.seconds, marks.get(x.name)) for x in forecast.candidates]
    chart = Scatter("Predicted mean query time by size", points)
    yield Gallery(
        "All candidates", "A dot is a layout. Lower is faster, and left is smaller.", [chart]
    )
