"""The ResourceManager's REST interface."""

import uuid
from typing import Any

from harness.connect.web import get_json

# The tag that distinguishes this process's applications from all others.
OWN_TAG = f"harness-{uuid.uuid4().hex}"
HIVE_TAGGING = {"hive.query.tag": OWN_TAG}
TAGS = HIVE_TAGGING | dict.fromkeys(["hive.query.name", "mapreduce.job.tags"], OWN_TAG)


class Yarn:
    def __init__(self, url: str) -> None:
        self._base = f"{url}/ws/v1/cluster"

    def metrics(self) -> dict[str, Any]:
        return get_json(f"{self._base}/metrics")["clusterMetrics"]

    def applications(self, **filters: str) -> list[dict[str, Any]]:
        """Return the applications since the ResourceManager started, oldest first."""
        listing = get_json(f"{self._base}/apps", **filters)["apps"] or {}
        return sorted(listing.get("app", []), key=lambda each: each["startedTime"])

    def active_applications(self, tag: str | None = None) -> list[dict[str, Any]]:
        tagged = {"applicationTags": tag} if tag else {}
        return self.applications(states="NEW,NEW_SAVING,SUBMITTED,ACCEPTED,RUNNING", **tagged)
