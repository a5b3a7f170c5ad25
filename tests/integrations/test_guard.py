"""The guard as a pure function: nothing here connects to anything."""

from ipaddress import IPv4Address, IPv6Address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.core.errors import ToolError
from bot.integrations.web.guard import Guard, Refused, is_public

PRIVATE = (
    *("127.0.0.1", "127.1", "2130706433", "0x7f000001", "0177.0.0.1", "127.0.0.1.", "0", "0.0.0.0", "user@10.0.0.1"),
    *("172.16.0.1", "192.168.1.1", "169.254.0.1", "100.64.0.1", "198.18.0.1", "224.0.0.1", "255.255.255.255"),
    *("192.0.0.100", "[::1]", "[::]", "[fe80::1]", "[fd00::1]", "[fec0::1]", "[ff02::1]", "[::ffff:127.0.0.1]"),
    *("[::127.0.0.1]", "[64:ff9b::10.0.0.1]", "[2002:7f00:1::]", "[2001::1]"),
)


@pytest.mark.parametrize("host", PRIVATE)
def test_a_private_address_is_refused_however_it_is_spelt(host):
    with pytest.raises(Refused, match="KALA_WEB_ALLOW_HOSTS"):
        Guard().screen(f"http://{host}/")


@pytest.mark.parametrize(
    "url",
    ["file:///a", "ftp://a.test", "javascript:a()", "data:text/html,a", "http://", "http://a:b", "http://a\\@b", ""],
)
def test_what_is_not_a_web_address_is_refused(url):
    with pytest.raises(ToolError):
        Guard().screen(url)


@pytest.mark.parametrize("written", ["a.test/b", "a.test:8443/b", "93.184.216.34", "[2606:2800::1]"])
def test_a_missing_scheme_is_https(written):
    assert Guard().screen(f" {written} ") == f"https://{written}"


@pytest.mark.parametrize(
    ("entry", "allowed", "refused"),
    [
        ("10.0.0.5", "10.0.0.5:81", "10.0.0.6"),
        ("10.0.0.5:81", "10.0.0.5:81", "10.0.0.5"),
        ("http://10.0.0.5:80/", "10.0.0.5", "10.0.0.5:81"),
        ("fd00:0::1", "[FD00::1]:81", "[fd00::2]"),
        ("[fd00::1]:81", "[fd00::1]:81", "[fd00::1]"),
    ],
)
def test_an_allowance_covers_what_it_names_and_no_more(entry, allowed, refused):
    assert Guard([entry]).screen(f"http://{allowed}")
    with pytest.raises(Refused):
        Guard([entry]).screen(f"http://{refused}")


async def test_one_private_answer_refuses_a_name_unless_the_name_is_allowed(dns):
    dns.names |= {"mixed.test": ["93.184.216.34", "10.0.0.5"], "open.test": ["2606:2800::1", "93.184.216.34"]}
    assert await Guard().resolve("open.test", 80) == ["93.184.216.34", "2606:2800::1"]
    assert await Guard(["Mixed.Test."]).resolve("mixed.test", 80)
    with pytest.raises(Refused):
        await Guard(["10.0.0.5"]).resolve("mixed.test", 80)


@given(st.ip_addresses(v=4))
def test_wrapping_an_address_in_ipv6_changes_nothing(address: IPv4Address):
    forms = (f"::ffff:{address}", f"64:ff9b::{address}", 0x2002 << 112 | int(address) << 80)
    assert {is_public(IPv6Address(form)) for form in forms} == {is_public(address)}
