from ipaddress import ip_network

import pytest

from podsync.fetch.addresses import is_allowed

NOT_PUBLIC = """
    127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1 224.0.0.1 255.255.255.255
    192.88.99.1 198.18.0.1 ::1 :: fe80::1%eth0 fc00::1 fec0::1 ff02::1 ::ffff:127.0.0.1 ::127.0.0.1
    ::ffff:0:127.0.0.1 64:ff9b::7f00:1 64:ff9b:1::1 2002:7f00:1:: 2001::1 4000::1 5f00::1
"""


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_addresses_that_are_not_public_are_refused(address):
    assert not is_allowed(address)


@pytest.mark.parametrize(
    "address", ["93.184.215.14", "2606:4700::1", "::ffff:93.184.215.14", "64:ff9b::808:808"]
)
def test_public_addresses_are_allowed(address):
    assert is_allowed(address)


def test_named_networks_are_opened_and_denied_ones_win():
    allowed, denied = [ip_network("10.0.0.0/8")], [ip_network("10.9.0.0/16"), ip_network("93.184.0.0/16")]
    addresses = ["10.1.1.1", "::ffff:10.1.1.1", "10.9.1.1", "93.184.215.14", "192.168.0.1"]
    assert [is_allowed(address, allowed, denied) for address in addresses] == [
        True,
        True,
        False,
        False,
        False,
    ]
