"""`harness clean`"""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path

from harness import api, progress
from harness.cli import options
from harness.cli.change import recovering
from harness.cli.dialogue import Dialogue, dialogue_options
from harness.cli.options import flag, option
from harness.report.document import Paragraph


@options.including(dialogue_options)
def clean(
    dialogue: Dialogue,
    dataset: str | None = option("NAME|DIR", "Delete only the layouts of this workload."),
    table: str | None = option("DB.TABLE", "Delete this table's old files, and no layouts."),
    expired: bool = flag(
        "--expired", "Delete the expired old files of all tables, and no layouts."
    ),
    cluster: Path | None = options.CLUSTER,
) -> None:
    """Delete the layouts that the harness built, or the old files of changed tables.

    By default, it deletes the copies that `bench`, `stress` and `load` made. With --table or
    --expired, it asks first, and deletes the files that `compact` or `apply` replaced. Those
    changes can then no longer be undone.
    """
    if table:
        _old_files(table, dialogue, cluster)
    elif expired:
        _expired_files(dialogue, cluster)
    else:
        _layouts(dataset, dialogue, cluster)


def _old_files(table: str, dialogue: Dialogue, cluster: Path | None) -> None:
    from harness.api import descriptions
    from harness.maintain import summaries

    dialogue.confirm(
        [Paragraph(f"This deletes the old files of {table}. `undo` cannot work without them.")]
    )
    call = partial(api.clean, dry_run=dialogue.is_dry_run)
    cleaning = recovering(call, table, replace(dialogue, yes=True), cluster=cluster)
    dialogue.show(descriptions.cleaned(table, cleaning, dialogue.is_dry_run))
    dialogue.end([summaries.of_cleaning(table.lower(), cleaning, dialogue.is_dry_run)])


def _expired_files(dialogue: Dialogue, cluster: Path | None) -> None:
    from harness.report import maintenance

    asks = not (dialogue.yes or dialogue.is_dry_run)
    if asks and (copies := [each for each in api.status(cluster=cluster).kept if each.is_expired]):
        dialogue.confirm([maintenance.kept(copies), Paragraph("This deletes these old files.")])
    found = api.clean_expired(
        dry_run=dialogue.is_dry_run,
        wait=dialogue.wait,
        cluster=cluster,
        progress=progress.current(),
    )
    dialogue.end_with_table(found)


def _layouts(dataset: str | None, dialogue: Dialogue, cluster: Path | None) -> None:
    from harness.cluster import target
    from harness.run import wiring

    is_dry_run = dialogue.is_dry_run
    removed = wiring.delete_layouts(target.choose(cluster), dataset, is_dry_run, dialogue.wait)
    if dialogue.as_json:
        print(json.dumps({"format": 1, "is_dry_run": is_dry_run, "workloads": removed}, indent=1))
    elif removed:
        verb = "This would remove" if is_dry_run else "Removed"
        print(f"{verb} the layouts of {', '.join(removed)}.")
    else:
        print("There was no layout.")
