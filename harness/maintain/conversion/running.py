"""Carries out the plan of a conversion, or of its undo."""

from dataclasses import dataclass, replace

from harness.maintain.conversion import undo, versions, writing
from harness.maintain.conversion.batches import BatchWriter
from harness.maintain.conversion.plan import ConversionPlan
from harness.maintain.conversion.steps import ConversionSteps
from harness.maintain.conversion.undo import ReversalPlan
from harness.maintain.files import protections
from harness.maintain.files.listing import parent
from harness.maintain.files.web import path_of
from harness.maintain.journal import Conversion, Version
from harness.maintain.outcome import Outcome
from harness.maintain.state_folder import StateFolder
from harness.maintain.table import UserTable, settings_of
from harness.maintain.work.tasks import Runner
from harness.sql.spec import Spec


@dataclass
class Converter:
    table: UserTable
    state: StateFolder
    steps: ConversionSteps
    plan_id: str | None

    def convert(self, runner: Runner, plan: ConversionPlan, batch_bytes: int) -> Outcome:
        table, state, before = self.table, self.state, plan.before

        def write(change: Conversion) -> None:
            protections.like(table.hdfs, table.folder, change.work)
            _copy_attributes(table, state, change.incoming)
            written = BatchWriter(table, state, runner, plan.rewrite, batch_bytes).write(change)
            if list(before.spec.keys) == list(written.spec.keys):
                _keep_places(table, before, change, written)
            writing.protect(table, before, change.incoming, written)
            spec = _as_defined(plan.rewrite.spec, written.spec, before.spec, table.folder)
            change.after = written.model_copy(update={"spec": spec})

        return self.steps.run(self._record(before, plan.rewrite.spec), write)

    def reverse(self, runner: Runner | None, plan: ReversalPlan) -> Outcome:
        table, state, undone = self.table, self.state, plan.undone
        destination = table.folder if undone.destination == undone.folder else undone.folder

        def write(change: Conversion) -> None:
            protections.like(table.hdfs, table.folder, change.work)
            protections.like(table.hdfs, table.folder, converted := f"{change.work}/new")
            written = Version(spec=plan.spec)
            if runner and plan.rewrite:
                written = writing.RowWriter(table, runner, plan.rewrite).write(change, converted)
            empty = [versions.usual_place(place.values) for place in plan.division.emptied]
            written.places = versions.merged_places(plan.spec, written.places, empty)
            writing.protect(table, plan.before, converted, written)
            undo.assemble(change, plan, converted, written)
            change.after.spec = _with_path(change.after.spec, undone.before.spec, destination)
            _copy_attributes(table, state, undone.retired if plan.division.restored else converted)

        change = self._record(plan.before, plan.spec)
        change.destination, change.incoming = destination, undone.retired
        change.undoes = undone.number
        return self.steps.run(change, write)

    def _record(self, before: Version, spec: Spec) -> Conversion:
        number, work = self.state.new_change()
        return Conversion(
            number=number,
            table=self.table.name,
            work=work,
            plan=self.plan_id,
            folder=self.table.folder,
            destination=self.table.folder,
            incoming=f"{work}/new",
            retired=f"{work}/old",
            before=before,
            after=Version(spec=spec),
        )


def _keep_places(table: UserTable, before: Version, change: Conversion, written: Version) -> None:
    """Give every partition its old folder and the old spelling of its keys, even if it is empty."""
    written_to = {versions.identity(before.spec, x): x.folder for x in written.places}
    written.places = versions.merged_places(before.spec, before.places)
    moves = [
        (folder, place.folder)
        for place in written.places
        if (folder := written_to.get(versions.identity(before.spec, place), place.folder))
        != place.folder
    ]
    if not moves:
        return
    files, top = table.files, change.incoming
    for number, (folder, _) in enumerate(moves):  # two passes, as folders may swap names
        files.rename(f"{top}/{folder}", f"{change.work}/{number}")
        while folder := parent(folder):
            files.remove_if_empty(f"{top}/{folder}")
    for number, (_, folder) in enumerate(moves):
        files.make_folder(parent(f"{top}/{folder}"))
        files.rename(f"{change.work}/{number}", f"{top}/{folder}")
    (written.files,) = files.listings([top], finds_open=False)


def _copy_attributes(table: UserTable, state: StateFolder, folder: str) -> None:
    """Copy the permissions, policies, attributes and quota of the table's folder to `folder`."""
    hdfs, own, new = table.hdfs, path_of(table.folder), path_of(folder)
    protections.like(hdfs, table.folder, folder)
    # Policies that are inherited from the work folder would be lost when the folder moves out.
    hdfs.set_policies(new, hdfs.protection(own), hdfs.protection(parent(own) or "/"))
    for name, value in hdfs.attributes(own).items():
        hdfs.set_attribute(new, name, value)
    state.point_from(folder)
    if (quota := hdfs.quota(own)) and quota[:2] != (hdfs.quota(new) or ())[:2]:
        hdfs.set_quota(new, quota)


def _as_defined(wanted: Spec, staged: Spec, old: Spec, folder: str) -> Spec:
    """Return the definition as Hive will describe it, which has a SerDe for every format."""
    defaults = {x: y for x, y in staged.properties.items() if x == "bucketing_version"}
    spec = replace(wanted, serde=staged.serde, properties={**defaults, **wanted.properties})
    return _with_path(spec, old, folder)


def _with_path(spec: Spec, old: Spec, folder: str) -> Spec:
    """Set the SerDe property `path`, in which Spark looks for the table's folder."""
    if not (spec.serde and "path" in settings_of(old)):
        return spec
    parameters = dict(sorted({**spec.serde.parameters, "path": folder}.items()))
    return replace(spec, serde=replace(spec.serde, parameters=parameters))
