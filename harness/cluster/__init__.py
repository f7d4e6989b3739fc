"""Starting, stopping and finding the cluster. The Ansible roles do the installing."""

from harness.cluster.external import External
from harness.cluster.manifest import Managed

__all__ = ["Cluster", "External", "Managed"]

# Either has `hive`, `hdfs()`, `yarn()`, `folder`, `services` and `environment`.
Cluster = Managed | External
