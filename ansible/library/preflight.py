"""Check that the cluster can run on a host."""

from __future__ import annotations

import contextlib
import errno
import re
import shutil
import socket
from collections.abc import Iterator
from pathlib import Path

from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.node import Node

DOCUMENTATION = """
module: preflight
short_description: Check that the cluster can run on a host
description:
  - Checks the paths, the free disk space and the ports before anything is downloaded or started.
  - Reports all the problems in one message, and changes nothing.
options:
  node:
    description: The node's folder. The node's own processes may hold its ports.
    type: path
    required: true
  marked:
    description: Folders that must be absent, be empty, or have the marker file C(.harness-node).
    type: list
    elements: path
    required: true
  address:
    description: The address that the services will listen on.
    type: str
    required: true
  ports:
    description: The ports that must be free, by name.
    type: dict
    required: true
  disk_mb:
    description: The free space needed in MB, by folder. Each path must also be safe for Hadoop.
    type: dict
    required: true
"""

LISTEN = "0A"
# Java 8 ignores a JAVA_TOOL_OPTIONS of 1,024 characters, and the bind agent with it.
LONGEST_PATH = 350


def own_ports(node: Node) -> set[int]:
    sockets = set()
    for pid in node.processes():
        with contextlib.suppress(OSError):
            for descriptor in Path(f"/proc/{pid}/fd").iterdir():
                with contextlib.suppress(OSError):
                    sockets.add(str(descriptor.readlink()))
    table = map(str.split, Path("/proc/net/tcp").read_text().splitlines()[1:])
    return {
        int(row[1].partition(":")[2], 16)
        for row in table
        if row[3] == LISTEN and f"socket:[{row[9]}]" in sockets
    }


def port_problems(node: Node, address: str, ports: dict[str, int]) -> Iterator[str]:
    taken = {}
    for name, port in ports.items():
        try:
            socket.create_server((address, port)).close()
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                yield f"Cannot listen on {address}: {error.strerror}. Name the host's own address."
                return
            taken[port] = name
    ours = own_ports(node)
    if foreign := [f"{port} ({name})" for port, name in taken.items() if port not in ours]:
        yield (
            f"Taken on {address}: port {', '.join(foreign)}. "
            "Stop the program that listens there, or move every port with --port-offset 100."
        )


def folder_problems(needed_mb: dict[str, int]) -> Iterator[str]:
    for name, needed in needed_mb.items():
        if odd := re.search(r"[^\w./+-]", name, re.ASCII):
            yield (
                f"Hadoop's scripts and class paths cannot take the {odd[0]!r} in {name}. Point "
                "HARNESS_HOME and HARNESS_CACHE at paths of ASCII letters, digits and ./_+-"
            )
        if len(name) > LONGEST_PATH:
            yield f"{name} has more than {LONGEST_PATH} characters. Choose a shorter path."
        existing = next(path for path in (Path(name), *Path(name).parents) if path.exists())
        free = shutil.disk_usage(existing).free // 2**20
        if free < needed:
            yield (
                f"Too little disk: {name} has {free} MB free and needs {needed} MB. "
                "Free some space, or point HARNESS_HOME and HARNESS_CACHE at another disk."
            )


def main() -> None:
    module = AnsibleModule(
        {
            "node": {"type": "path", "required": True},
            "marked": {"type": "list", "elements": "path", "required": True},
            "address": {"required": True},
            "ports": {"type": "dict", "required": True},
            "disk_mb": {"type": "dict", "required": True},
        },
        supports_check_mode=True,
    )
    node = Node(module.params["node"])
    problems = [
        *folder_problems(module.params["disk_mb"]),
        *port_problems(node, module.params["address"], module.params["ports"]),
    ]
    for folder in map(Path, module.params["marked"]):
        if any(folder.glob("*")) and not (folder / ".harness-node").exists():
            problems.append(f"{folder} holds other files. Choose another HARNESS_HOME.")
    if problems:
        module.fail_json(msg="\n".join(problems))
    module.exit_json(changed=False)


if __name__ == "__main__":
    main()
