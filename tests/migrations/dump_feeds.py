"""The feeds behind the dumps. A released dump depends on them, so add to them and change nothing."""

from pathlib import Path

from tests.support.feeds import item, items, rss

DUMPS = Path(__file__).with_name("dumps")
# Stands in a dump for the address and port of the loopback host.
PLACEHOLDER = "feeds.example:80"

DETAILS = (
    "<description><![CDATA[<p>Crème <b>brûlée</b></p>]]></description>"
    "<itunes:duration>12:34</itunes:duration>"
    '<podcast:transcript url="https://media.example/1.vtt" type="text/vtt"/>'
)
FIRST = {
    "/daily": items(4),
    "/odd": [item(3, guid="guid-1"), item(2, guid=None), item(1, extra=DETAILS), item(0, date=None)],
}
# One episode is new, one was taken down and one aged out.
SECOND = FIRST | {"/daily": [item(4), item(3), item(1)]}


def publish(host, feeds):
    channel = "<itunes:author>Ada</itunes:author><language>en</language>"
    return [host.feed(rss(listed, f"Show {path[1:]}", channel), path) for path, listed in feeds.items()]


def address(host):
    return f"{host.address}:{host.port}"
