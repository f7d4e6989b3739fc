"""Find the cores and memory that a host may use."""

from __future__ import annotations

import math
import os
import platform
from pathlib import Path

from ansible.module_utils.basic import AnsibleModule

DOCUMENTATION = """
module: machine_facts
short_description: Find the cores and memory that a host may use
description:
  - Takes cgroup v2 limits and CPU affinity into account, so it is correct in a container too.
  - Fails unless the host runs Linux on x86-64.
options: {}
"""

RETURN = """
ansible_facts:
  description: The facts to add to the host.
  returned: success
  type: dict
  contains:
    machine:
      description: The host's resources.
      type: dict
      contains:
        cores:
          description: The number of usable cores.
          type: int
        memory_mb:
          description: The usable memory, in MB.
          type: int
        home:
          description: The user's home folder.
          type: str
        processor:
          description: The CPU's model name.
          type: str
        uid:
          description: The number of the user's account.
          type: int
        ssh_client:
          description: The address that SSH comes from. Empty, unless that is another machine.
          type: str
"""


def cgroup_limits(name: str) -> list[list[int]]:
    """Return a limit's values in this process's cgroup and in each parent cgroup."""
    own = Path("/proc/self/cgroup").read_text().rpartition("0::/")[2].strip()
    files = [Path("/sys/fs/cgroup", group, name) for group in (Path(own), *Path(own).parents)]
    values = [file.read_text().split() for file in files if file.exists()]
    return [[int(word) for word in words] for words in values if words[0] != "max"]


def ssh_client() -> str:
    client, _, server, _ = os.environ.get("SSH_CONNECTION", "   ").split(" ")
    return "" if client == server or client.startswith("127.") else client


def facts() -> dict[str, object]:
    installed = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    memory = min([installed, *(limit for (limit,) in cgroup_limits("memory.max"))])
    quotas = [math.ceil(quota / period) for quota, period in cgroup_limits("cpu.max")]
    described = Path("/proc/cpuinfo").read_text().partition("model name")[2]
    return {
        "cores": min([len(os.sched_getaffinity(0)), *quotas]),
        "memory_mb": memory // 2**20,
        "home": str(Path.home()),
        "processor": described.partition("\n")[0].strip("\t :"),
        "uid": os.getuid(),
    }


def main() -> None:
    module = AnsibleModule({}, supports_check_mode=True)
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        module.fail_json(msg=f"The cluster needs Linux on x86-64, not {platform.platform()}.")
    module.exit_json(
        changed=False, ansible_facts={"machine": facts() | {"ssh_client": ssh_client()}}
    )


if __name__ == "__main__":
    main()
