"""Starts, stops and finds the cluster. The Ansible roles install it."""

from harness.cluster.base import Cluster
from harness.cluster.external import External
from harness.cluster.manifest import Managed

__all__ = ["Cluster", "External", "Managed"]
