from dataclasses import replace

import pytest

from harness.connect.address import HiveAddress
from harness.connect.jdbc import Url

SHARED = HiveAddress("", 0, "ann", "harness", "", settings={"tez.queue.name": "mine"})


@pytest.mark.parametrize(
    "text",
    [
        "jdbc:hive2://h:10000/default",
        "jdbc:hive2://h:443/sales;transportMode=http;httpPath=gateway/default/hive;ssl=true",
        "jdbc:hive2://h:10000/sales;auth=noSasl",
        "jdbc:hive2://h:10000/sales;principal=hive/_HOST@EXAMPLE.TEST",
    ],
)
def test_a_url_means_what_it_says(text):
    (address,) = Url.parse(text).addresses(SHARED)
    assert address.jdbc_url == text


@pytest.mark.parametrize(
    ("rest", "exposes"),
    [("h", True), ("h/;ssl=true", False), ("h/;ssl=false", False), ("localhost", False)],
)
def test_a_password_crosses_a_network_in_the_clear_only_if_the_url_says_so(rest, exposes):
    url = Url.parse(f"jdbc:hive2://{rest}")
    assert url.exposes_password(*url.addresses(replace(SHARED, password="x"))) == exposes


def test_several_hosts_and_settings():
    text = "jdbc:hive2://a,b:1/;SSL=True;?tez.queue.name=x;hive.server2.transport.mode=http;k=v#n=1"
    one, two = Url.parse(text).addresses(SHARED)
    assert (str(one), str(two), one.tls, one.http_path) == ("a:10000", "b:1", True, "cliservice")
    assert (one.first_database, one.settings) == (None, {"tez.queue.name": "mine", "k": "v"})


@pytest.mark.parametrize(
    "text",
    [
        "hive2://h/hunter2",
        "jdbc:hive2://me:hunter2@h",
        "jdbc:hive2://h:99999",
        "jdbc:hive2://h/?fs.s3a.secret.key=hunter2",
        "jdbc:hive2://h/;password=hunter2",
        "jdbc:hive2://h/;hive.server2.proxy.user=hunter2",
        "jdbc:hive2://h/;transportMode=hunter2",
    ],
)
def test_a_refusal_does_not_repeat_the_url(text):
    with pytest.raises(ValueError) as refusal:
        Url.parse(text)
    assert "hunter2" not in str(refusal.value)
