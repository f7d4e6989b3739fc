"""Starts, stops and destroys the cluster. The caller holds the cluster's lock."""

import shutil
import time

from harness import paths, progress
from harness.cluster import health, keys, manifest, providers
from harness.cluster.manifest import Managed, Options
from harness.connect import s3
from harness.errors import InputError, UnavailableError

STALL_SECONDS = 600  # many large blocks are copied at once, so none may arrive for minutes


def up(prove: bool = True, **chosen: object) -> Managed:
    """Start, repair or resize the cluster. An option that is None stays as it was."""
    started = time.monotonic()
    earlier, given = manifest.find(), s3.keys_from_environment()
    options = _options(earlier, {k: v for k, v in chosen.items() if v is not None})
    if options.s3 not in (None, "own", earlier and earlier.options.s3):
        keys.require_both(given)
    leaving = earlier.workers[options.workers :] if earlier and not options.inventory else []
    if earlier and leaving:
        # A file written after the copying could be lost, and YARN writes an application's logs
        # seconds after its end. So the blocks are copied on a cluster that has run nothing.
        providers.provider_for(earlier.options).stop()
        idle = _start(earlier.options, prove=False)
        # With one replica more than the workers that leave, a remaining worker has each block.
        _replicate(idle, max(idle.replication, len(leaving) + 1))
        providers.provider_for(earlier.options).stop()
    cluster = _start(options, prove)
    keys.install(cluster, given)
    if earlier and earlier.workers != cluster.workers:
        _replicate(cluster, cluster.replication)
    if leaving:  # only now do the remaining workers surely hold every block
        providers.provider_for(options).delete(leaving)
    progress.say(f"Starting the cluster: done in {progress.duration(time.monotonic() - started)}")
    return cluster


def ensure_up(with_store: bool = False, with_trino: bool = False) -> Managed:
    """Start the cluster if needed. Skip the test query, since the caller's queries come next."""
    cluster, missing = manifest.find(), dict[str, object]()
    if with_store and not (cluster and cluster.bucket):
        missing["s3"] = "own"
    if with_trino and not (cluster and cluster.trino):
        missing["trino"] = True
    is_ready = cluster and not (missing or health.unhealthy(cluster))
    return cluster if cluster and is_ready else up(False, **missing)


def down() -> None:
    providers.provider_for(_options(manifest.find(), {})).stop()


def destroy() -> None:
    providers.provider_for(_options(manifest.find(), {})).delete()
    shutil.rmtree(paths.home() / paths.SPOOL, ignore_errors=True)
    for left in paths.home().glob(paths.KEPT_ROWS.format("*")):
        left.unlink()


def _start(options: Options, prove: bool = True) -> Managed:
    provider, earlier = providers.provider_for(options), manifest.find()
    states = {each.state for each in health.check(earlier)} if earlier else set()
    if states - {"down"} and states - {"healthy"}:
        # A dead service leaves sessions, containers and safe modes in the others. Restart all.
        provider.stop()
    if not provider.start():
        progress.say("The cluster was up already, and nothing changed.")
    cluster = manifest.require()
    health.wait_until_healthy(cluster)
    if prove:
        with progress.step("Writing to HDFS and querying on Tez"):
            health.prove(cluster)
    return cluster


def _options(earlier: Managed | None, chosen: dict[str, object]) -> Options:
    options = Options.model_validate((earlier.options.model_dump() if earlier else {}) | chosen)
    if options.inventory and (options.provider == "docker" or "workers" in chosen):
        raise InputError(
            "An inventory names its own workers and runs them as processes. Use it with "
            "neither --workers nor --provider docker."
        )
    if options.inventory and options.s3 == "own":
        raise InputError(
            "--with s3 runs on this machine only. For other hosts, name a store with --s3."
        )
    if earlier and earlier.options.s3 not in (None, options.s3) and keys.have_worked(earlier):
        raise InputError(
            "The cluster's object store may hold cold partitions, and it cannot have two stores. "
            "Destroy the cluster first, or choose another HARNESS_HOME."
        )
    if earlier and (before := _kind(earlier.options)) != _kind(options):
        raise InputError(
            f"The cluster in {paths.home()} is {before}, and its data cannot move to one that is "
            f"{_kind(options)}. Destroy it first, or choose another HARNESS_HOME."
        )
    return options


def _kind(options: Options) -> str:
    where = {"native": "native", "docker": "in Docker"}[options.provider]
    return f"{'on other hosts' if options.inventory else where} with {options.metastore}"


def _replicate(cluster: Managed, copies: int) -> None:
    """Set the replication and wait for the copies, so that a change of workers loses no block."""
    hdfs = cluster.hdfs()
    with progress.step(f"Setting HDFS's replication to {copies}") as update:
        hdfs.set_replication("/", copies)
        fewest, since = None, time.monotonic()
        while (blocks := hdfs.blocks()).short_of_copies or blocks.missing:
            if fewest is None or blocks.short_of_copies < fewest:
                fewest, since = blocks.short_of_copies, time.monotonic()
            if blocks.missing or time.monotonic() > since + STALL_SECONDS:
                raise UnavailableError(
                    f"HDFS lacks {blocks.missing:,} blocks, and cannot copy "
                    f"{blocks.short_of_copies:,}. No worker's data was deleted. Check the free "
                    "disk, and start the cluster with the workers that it had."
                )
            update(f"{blocks.short_of_copies:,} blocks to copy")
            time.sleep(1)
