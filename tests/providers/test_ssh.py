"""A master that is a worker too, and a second worker, each a namespace with its own sshd."""

import shutil
import subprocess
import sys
from contextlib import ExitStack
from functools import partial

import pytest
import yaml

from journeys import check_hourly, check_kept, check_spark, check_tools, keep_numbers
from namespaces import ip, namespace, plug_in, require_root_and, serving
from strangers import admitting, java_listeners, status_of_page
from support import harness, processes_of

HOSTS = {"one": "192.0.2.11", "two": "192.0.2.12"}

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("ssh")


@pytest.fixture(scope="module")
def network(request, folder):
    require_root_and("sshd", "ssh-keygen", "ss")
    request.getfixturevalue("downloads")
    for key in ("host_key", "user_key"):
        subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", folder / key], check=True)
    (folder / "known_hosts").write_text("192.0.2.* " + (folder / "host_key.pub").read_text())
    settings = [f"HostKey={folder}/host_key", f"AuthorizedKeysFile={folder}/user_key.pub"]
    settings += ["StrictModes=no", "PidFile=none", "Subsystem=sftp internal-sftp"]
    sshd = [shutil.which("sshd"), "-De", "-f", "/dev/null", *(f"-o{each}" for each in settings)]
    subprocess.run(["mkdir", "-p", "/run/sshd"], check=True)
    with ExitStack() as stack:
        inside = {name: stack.enter_context(namespace(name)) for name in ("controller", *HOSTS)}
        for step in (
            "link add br0 type bridge",
            "address add 192.0.2.1/24 dev br0",
            "link set br0 up",
        ):
            ip(inside["controller"], step)
        for name, address in HOSTS.items():
            plug_in(inside[name], address, inside["controller"])
            stack.enter_context(serving([*inside[name], *sshd], folder / f"{name}.log"))
        yield inside


@pytest.fixture(scope="module")
def run(network, folder):
    hosts = {n: {"ansible_host": a, "harness_dir": str(folder / n)} for n, a in HOSTS.items()}
    login = {
        "ansible_ssh_private_key_file": str(folder / "user_key"),
        "ansible_ssh_common_args": f"-F /dev/null -o UserKnownHostsFile={folder}/known_hosts",
        "ansible_python_interpreter": sys.executable,
    }
    groups = {
        "all": {"vars": login},
        "master": {"hosts": {"one": None}},
        "workers": {"hosts": hosts},
    }
    (folder / "hosts.yml").write_text(yaml.safe_dump(groups))
    run = partial(harness, inside=network["controller"], HARNESS_HOME=folder / "home")
    try:
        run("cluster", "up", "--inventory", folder / "hosts.yml", "--memory", 8)
        yield run
    finally:
        run("cluster", "destroy", "--yes")


def test_the_real_hourly_files_are_verified_on_two_hosts(run, tmp_path):
    environment = check_hourly(run, tmp_path)["environment"]
    assert (environment["provider"], environment["workers"]) == ("ssh", 2)


def test_the_tools_work_from_the_controller(run, tmp_path):
    check_tools(run, tmp_path)


def test_spark_reaches_its_driver_on_the_controller(run, tmp_path):
    check_spark(run, keep_numbers(run, tmp_path), tmp_path)


def test_the_services_listen_on_the_inventorys_addresses_alone(run, network):
    for name, address in HOSTS.items():
        listening = java_listeners(network[name])
        assert (address, 13562) in listening  # the shuffle handler, which has no setting for it
        assert {host for host, _ in listening} <= {address, "127.0.0.1"}


def test_the_hosts_refuse_other_machines_and_their_own_other_accounts(run, network):
    with namespace("outsider") as outsider:
        plug_in(outsider, "192.0.2.99", network["controller"])
        for name, address in HOSTS.items():
            listening = java_listeners(network[name])
            assert admitting(listening, network[name]) == []
            reachable = [each for each in listening if each[0] == address]
            assert admitting(reachable, outsider, account=0) == []
    hive = [(HOSTS["one"], 10000)]
    assert admitting(hive, network["controller"], account=0) == hive


def test_the_pages_answer_only_under_the_hosts_own_names(run, network):
    page, controller = f"{HOSTS['one']}:9870", network["controller"]
    assert status_of_page(page, {}, controller) < 400
    assert status_of_page(page, {"Host": "other.example"}, controller) == 403


def test_logs_come_from_each_host(run):
    shown = run("cluster", "logs", "datanode", "--lines", 2).stdout
    assert [line.split(":")[0] for line in shown.splitlines()[::3]] == [
        "==> datanode on one",
        "==> datanode on two",
    ]


def test_down_and_up_keep_the_data(run, folder, tmp_path):
    numbers = keep_numbers(run, tmp_path)
    run("cluster", "down")
    assert processes_of(folder) == []
    run("cluster", "up")
    check_kept(run, numbers)


def test_destroy_deletes_the_nodes_on_the_hosts(run, folder):
    assert len(list(folder.glob("*/nodes/*"))) == 2
    run("cluster", "destroy", "--yes")
    assert list(folder.glob("*/nodes/*")) == processes_of(folder) == []
