import pytest
from defusedxml import DefusedXmlException, ElementTree

from podsync.errors import FeedError
from tests.parse.documents import codes, episode, guids, item, parse, rss

LAST = item("<title>&lt;Q&amp;A&gt;</title>", "x?a=1&amp;b=2")
CLEAN = rss(item("<title>Café ’ž</title>") + LAST)


def declared(encoding, document=CLEAN):
    return f'<?xml version="1.0" encoding="{encoding}"?>\n{document}'


@pytest.mark.parametrize(
    "body",
    [
        declared("ISO-8859-1").encode("cp1252"),
        declared("UTF-8").encode("cp1252"),
        declared("UTF-8").encode().replace("’".encode(), b"\x92"),
        CLEAN.encode().replace("’".encode(), b"\x92"),
        declared("ISO-8859-1").encode(),
        declared("UTF-16").encode(),
        declared("utf8").encode(),
        declared("no-such-encoding").encode(),
        declared("windows-1252").encode("utf-8-sig"),
        declared("UTF-8").encode("utf-16"),
        declared("UTF-16").encode("utf-16-be"),
        declared("GB18030").encode("gb18030"),
        b"\n\n" + declared("windows-1250").encode("cp1250"),
        ("\ufeff\ufeff \n" + declared("UTF-8")).encode(),
        ("<br />\n<b>Warning</b>: in <b>a.php</b><br />\n" + declared("UTF-8")).encode(),
        (CLEAN + "\n<!-- cached --><script>a < b</script>\0\0").encode(),
        ("<!-- <html> <rss> -->" + CLEAN).encode(),
        ('<!DOCTYPE rss PUBLIC "-//Netscape Communications//DTD RSS 0.91//EN" "rss.dtd">' + CLEAN).encode(),
        CLEAN.removesuffix("</rss>").encode(),
    ],
    ids=lambda body: ascii(body[:45]),
)
def test_encodings_and_surroundings(body):
    feed = parse(body)
    assert (feed.episodes, feed.partial) == (parse(CLEAN).episodes, False)
    assert feed.episodes[0].title == "Café ’ž"


@pytest.mark.parametrize("encoding", ["Shift_JIS", "EUC-JP", "ISO-2022-JP", "Big5", "GBK", "EUC-KR"])
def test_multi_byte_encodings(encoding):
    body = declared(encoding, rss(item("<title>日本文化</title>"))).encode(encoding)
    assert parse(body).episodes[0].title == "日本文化"


@pytest.mark.parametrize(
    ("broken", "title"),
    {
        "Q&A & more": "Q&A & more",
        "Canci&oacute;n&nbsp;1 &unknown;": "Canción\xa01 &unknown;",
        "a\x01b\x0bc&#0;&#x1B;d": "ab cd",
        "&#55357;&#56832;&#X41;": "😀A",
        "1 < 2 <3 ]]>": "1 < 2 <3 ]]>",
        "a]]</b>> ]</b>]>": "a]]> ]]>",
        "The <blink> tag": "The <blink> tag",
        "Ann <ann@a.example>": "Ann <ann@a.example>",
        "<![CDATA[R&D <b>]]> & co": "R&D <b> & co",
        "<![CDATA[never closed": "never closed",
    }.items(),
)
def test_a_repair_keeps_the_text_and_the_later_items(broken, title):
    feed = parse(rss(item(f"<title>{broken}</title>") + LAST))
    assert [each.title for each in feed.episodes] == [title, "<Q&A>"]
    assert (guids(feed), feed.partial, set(codes(feed))) == (["1", "x?a=1&b=2"], False, {"repaired"})


def test_a_bare_ampersand_in_the_channel_changes_no_guid():
    feed = parse(declared("UTF-8", rss('\n<itunes:category text="Arts & Crafts"/>' + LAST)))
    assert (feed.show.details["categories"], guids(feed)) == (["Arts & Crafts"], ["x?a=1&b=2"])
    assert [(each.code, each.place) for each in feed.problems] == [("repaired", "line 3")]


@pytest.mark.parametrize(
    "tag",
    [
        '<enclosure url="https://m.example/a.mp3?a=1&copy=2&b" length="5"/>',
        '<enclosure url="https://m.example/a.mp3?a=1&copy=2&b"length="5" length="6">',
        "<enclosure url=https://m.example/a.mp3?a=1&copy=2&b length=5 />",
        "<enclosure url=“https://m.example/a.mp3?a=1&copy=2&b” length=“5”/>",
    ],
)
def test_a_repair_keeps_urls(tag):
    (found,) = parse(rss(f"<item>{tag}<title>After</TITLE></item>")).episodes
    assert found.enclosure_url == "https://m.example/a.mp3?a=1&copy=2&b"
    assert (found.enclosure_length, found.title) == (5, "After")


@pytest.mark.parametrize(
    ("written", "read"),
    {
        "<p>a &amp; <b>b</b></p> c": "<p>a &amp; <b>b</b></p> c",
        "a<br>b<BR>c</i>": "a<br>b<br>c",
        "<p>a<embed src=x><font>b</p>": "<p>ab</p>",
        "<p>a<p>b": "<p>a</p><p>b</p>",
        "<img src=https://a.example/i.png alt='\"'>a": '<img src="https://a.example/i.png" alt="&quot;">a',
        "&lt;p&gt;escaped&lt;/p&gt;<br>raw": "<p>escaped</p><br>raw",
        "<o:p>a</o:p><script>x()</script>": "<p>a</p>",
    }.items(),
)
def test_unescaped_html_in_notes(written, read):
    assert episode(f"<description>{written}</description>").details["description"] == read


@pytest.mark.parametrize("guid_first", [False, True])
@pytest.mark.parametrize(
    ("broken", "whole"),
    [("<![CDATA[a", "<![CDATA[b]]>"), ("<![CDATA[a]]", "<![CDATA[b]]>"), ("<![CDATA[a]>", "<![CDATA[b]]>"),
     ("a <!-- x", "<!-- y -->b")],
)  # fmt: skip
def test_a_section_left_open_does_not_run_into_the_next_item(broken, whole, guid_first):
    def one(name, notes):
        tags = [f"<description>{notes}</description>", f"<guid>{name}</guid>"][:: -1 if guid_first else 1]
        return f'<item>{"".join(tags)}<enclosure url="https://m.example/{name}.mp3"/></item>'

    later = one(2, whole) + one(3, whole)
    feed = parse(document := rss(one(1, broken) + later))
    found = [(each.guid, each.enclosure_url[-5], each.details["description"][0]) for each in feed.episodes]
    assert (found, codes(feed)) == ([("1", "1", "a"), ("2", "2", "b"), ("3", "3", "b")], ["repaired"])
    assert parse(document, known=parse(rss(later)).fingerprints).fingerprints == feed.fingerprints


def test_a_feed_quoted_in_cdata_is_no_fault():
    quoted = "<item><title>a</title></item><item><title><![CDATA[b"
    feed = parse(rss(item(f"<title><![CDATA[{quoted}]]></title>") + LAST))
    assert ([each.title for each in feed.episodes], feed.problems) == ([quoted, "<Q&A>"], [])


def test_undeclared_prefixes_get_their_usual_meaning():
    feed = parse(rss(item("<itunes:duration>60</itunes:duration><odd:title>x</odd:title>"), namespaces=""))
    assert (feed.episodes[0].details, feed.episodes[0].title) == ({"duration_seconds": 60}, None)
    assert codes(feed) == ["repaired"]


def test_a_cut_anywhere_gives_the_whole_items_before_it():
    inside = "<title>é</title><description><![CDATA[</item>]]></description><!-- </item> -->"
    items = [item(inside, name) for name in "ab"]
    body = rss("".join(items), namespaces="").encode()
    whole, ends = parse(body).episodes, [body.index(each.encode()) + len(each.encode()) for each in items]
    for cut in range(body.index(b"<channel>"), body.index(b"</channel>") + 9):
        feed = parse(body[:cut])
        assert (feed.episodes, feed.partial) == (whole[: sum(end <= cut for end in ends)], True), cut
        assert "cut_off" in codes(feed)
        assert feed.show.title in (None, "Show")


@pytest.mark.parametrize(
    ("document", "names"),
    [
        (rss(item(name="a").removesuffix("</item>") + item(name="b")), ["a", "b"]),
        (rss(item(name="a") + "</channel></rss>" + item(name="b")), ["a"]),
        (rss(item(name="a") + "<item><title>x<b>Fatal error</b>").removesuffix("</channel></rss>"), ["a"]),
    ],
)
def test_damage_that_may_hide_an_item_is_partial(document, names):
    feed = parse(document)
    assert (guids(feed), feed.partial) == (names, True)


@pytest.mark.parametrize(
    "document",
    [
        rss(
            item("<description><![CDATA[never closed</description>", "a") + item("<t><![CDATA[x]]></t>", "b")
        ),
        rss("<image>" + item(name="a") + item(name="b")),
        rss("<podcasts>" + item(name="a") + item(name="b") + "</podcasts>"),
        rss(item(name="a").removesuffix("</item>") + item(name="b") + "</item>"),
        rss(item("<description>never closed", "a").removesuffix("</item>") + item(name="b")),
    ],
)
def test_a_fault_in_the_structure_costs_no_item(document):
    assert guids(parse(document)) == ["a", "b"]


@pytest.mark.parametrize(
    ("body", "why"),
    [
        (b"", "empty"),
        (b" \r\n", "empty"),
        (b"<!DOCTYPE html><html><body><pre><rss><channel/></rss></pre></body></html>", "HTML page"),
        (b'<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"/>', "HTML page"),
        (b'{"error": "no"}', "no <rss>"),
        (b"<Error><Code>AccessDenied</Code></Error>", "no <rss>"),
        (bytes(range(256)), "no <rss>"),
        (b'<opml version="2.0"><body/></opml>', "OPML"),
        (b'<rdf:RDF xmlns:rdf="urn:rdf"><a/></rdf:RDF>', "RDF"),
        (b'<rss version="2', "first tag"),
    ],
)
def test_not_a_feed(body, why):
    with pytest.raises(FeedError, match=why) as raised:
        parse(body)
    assert raised.value.code == "not_a_feed"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    "declarations",
    [
        '<!ENTITY e "harmless">',
        '<!ENTITY a "<rss>"><!ENTITY e "&a;&a;&a;&a;">',
        '<!ENTITY e SYSTEM "{file}">',
        '<!ENTITY % p SYSTEM "{file}">%p;',
        '<!NOTATION n SYSTEM "n"><!ENTITY e SYSTEM "{file}" NDATA n>',
    ],
)
def test_refuses_what_defusedxml_refuses(declarations, encoding, tmp_path):
    subset = declarations.format(file=(tmp_path / "local.txt").as_uri())
    body = declared(encoding, f"<!DOCTYPE rss [{subset}]>{rss(item('<title>&e;</title>'))}").encode(encoding)
    with pytest.raises(DefusedXmlException):
        ElementTree.fromstring(body)
    with pytest.raises(FeedError, match="declares entities"):
        parse(body)


def test_an_outside_dtd_is_never_loaded(tmp_path):
    (dtd := tmp_path / "local.dtd").write_text('<!ENTITY e "loaded">')
    feed = parse(f'<!DOCTYPE rss SYSTEM "{dtd.as_uri()}">' + rss(item("<title>&e;</title>")))
    assert feed.episodes[0].title == "&e;"
