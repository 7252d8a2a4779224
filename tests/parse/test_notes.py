"""Notes keep their text and lose what is unsafe."""

import html
from html.parser import HTMLParser

import nh3
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from podsync.parse import sanitize_html
from tests.parse.documents import URL, episode

TAGS = ["a", "p", "b", "i", "em", "div", "span", "ul", "li", "img", "br", "h2", "blockquote", "q", "font",
        "o:p", "script", "style", "table", "tr", "td", "svg", "math", "iframe", "form", "select", "textarea",
        "title", "noscript", "template", "xmp", "plaintext"]  # fmt: skip
LINKS = ["https://b.example/?a=1&b=2", "/x", "//c.example", "#t", "", "mailto:a@b", "javascript:x()"]
ATTRIBUTES = [
    *(f' {name}="{url}"' for name in ("href", "src", "cite") for url in LINKS),
    "", ' onclick="x()"', ' style="color:red"', ' title="a<b>&quot;"', " rel=me", " width=3", ' title="',
    " href",
]  # fmt: skip
TEXTS = ["x", " ", "\n", "&amp;", "&nbsp", "<", "< ", ">", "&", "é😀", "<!-- x -->", "<!--", "-->",
         "<![CDATA[", "]]>"]  # fmt: skip
START_TAGS = st.builds("<{}{}>".format, st.sampled_from(TAGS), st.sampled_from(ATTRIBUTES))
PIECES = START_TAGS | st.sampled_from(TAGS).map("</{}>".format) | st.sampled_from(TEXTS)


class Markup(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags = []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))


@settings(max_examples=300)
@given(st.lists(PIECES, max_size=40).map("".join))
def test_only_harmless_tags_and_web_links_are_left(markup):
    for tag, attributes in Markup(sanitize_html(markup, URL)).tags:
        assert tag in nh3.ALLOWED_TAGS
        assert attributes.keys() <= nh3.ALLOWED_ATTRIBUTES.get(tag, set()) | {"title", "rel"}
        assert attributes.get("rel") == ("noopener noreferrer" if tag == "a" else None)
        for name in attributes.keys() & {"href", "src", "cite"}:
            assert attributes[name].startswith("https://")


LOOKALIKES = ["x<y", "a<b and c>d", "if x<a then y=3", "<ann@example.com>", "<https://a.example/>",
              "List<String>", "<www.example.com/>", "the <script> tag", "<title>", "<!-- more", "</3", "<3",
              "what<?", "-> <-", "?a=1&copy=2&reg=3&section=4", "Q&notes", "R&D", "word", "é😀"]  # fmt: skip


@settings(max_examples=300)
@given(st.lists(st.sampled_from(LOOKALIKES), min_size=1, max_size=6), st.booleans())
def test_text_that_looks_like_markup_is_kept(phrases, in_html):
    # The heart parts them, since `x<y` and a later `z=1>` would make a real tag.
    text = "; <3 ".join(phrases)
    before, after = ("<p><em>Hi</em> ", "</p>") if in_html else ("", "")
    assert sanitize_html(before + text + after, URL) == before + html.escape(text, quote=False) + after


@pytest.mark.parametrize(
    ("markup", "notes"),
    {"plain\ntext": "plain\ntext", "a < b & c": "a &lt; b &amp; c", "<p>open": "<p>open</p>",
     "<style>p{}</style><iframe src=//x></iframe><svg onload=x()></svg>a": "a",
     '<img src="a.png" onerror="x()">': '<img src="https://feeds.example/shows/a.png">',
     '<img src="data:image/png;base64,AAAA">a': "<img>a",
     '<a href=" JaVa&#9;script:x()">a</a>': '<a rel="noopener noreferrer">a</a>',
     '<a href="#t=10">a</a>': '<a rel="noopener noreferrer">a</a>',
     '<a href="">a</a>': '<a rel="noopener noreferrer">a</a>',
     '<q cite="javascript:x()">a</q><q cite="/b">': '<q>a</q><q></q>',
     '<noscript><img src="a.png"></noscript>': '<img src="https://feeds.example/shows/a.png">',
     "<p><object><p>No Flash</p></object></p>": "<p><p>No Flash</p></p>",
     "a\0b\ud800": "ab\ufffd",
     "<section>One</section><ADDRESS>Two</ADDRESS>": "<div>One</div><div>Two</div>",
     "<tr><td>00:01</td><td>Intro</td></tr>": "00:01  Intro",
     "<table><td>a<td>b": "<table><tbody><tr><td>a</td><td>b</td></tr></tbody></table>",
     '<iframe src="/e"><a href="/f">fallback</a></iframe>a': "a",
     '<iframe src="/e" /><p>a</p><iframe></iframe>': "<p>a</p>",
     '<script src="/e"><p>a</p>': "<p>a</p>",
     "<html><head><title>Untitled</title></head><body>a": "a",
     '<?xml version="1.0"?><!DOCTYPE html><![if !supportLists]>a<![endif]><o:p>': "a",
     "<!-- <iframe src=x -->a": "a",
     "<![CDATA[<p>a</p>]]>": "<p>a</p>",
     "<custom-player open>a</custom-player><embed src=x><hr noshade>": "a<hr>",
     'cut off <a href="https://a.exa': "cut off",
     '<p dir="rtl">שלום</p>': '<p dir="rtl">שלום</p>',
     "<button>Play</button><button>Share</button>": "Play  Share",
     "<xml><w:View>Normal</w:View></xml>a": "a",
     '<b title="a > b">c</b>': '<b title="a &gt; b">c</b>',
     '<iframe srcdoc="<p>Hi</p>" title="1 <live>"></iframe>a': "a",
     '<b lang="en>The 27" screen</b>': '<b lang="en">The 27" screen</b>',
     '<p>a <b title="t</b> c</p>': '<p>a <b title="t"></b> c</p>',
     'if a="x>y': 'if a="x&gt;y',
     "<b>On</b> the <style> rule a{}": "<b>On</b> the &lt;style&gt; rule a{}",
     "<p>a</p><script src=/e /> b=c": "<p>a</p> b=c",
     "&copy 2027 &eacute;&nbspa": "© 2027 é&nbsp;a"}.items(),
    ids=lambda value: ascii(value)[:20],
)  # fmt: skip
def test_notes(markup, notes):
    assert sanitize_html(markup, URL) == notes


@pytest.mark.parametrize("after", ["", " and more.", ' 12" records', '<p><a href="/b">Hers</a></p>'])
@pytest.mark.parametrize("slip", ['"/a', '"/a”', "'/a", "\"/a'", '"/a” target=“_blank”'])
def test_a_quote_left_open_loses_no_words(slip, after):
    written = '<p>Go to <a title="Us" href={}>our site</a>.</p>{}'.format
    assert sanitize_html(written(slip, after), URL) == sanitize_html(written('"/a"', after), URL)


@pytest.mark.parametrize(
    "end",
    ['<style type="text/css">.a{color:red', "\n<script>window.x=1; f(", "<!-- wp:para", "<style><!-- p {a:b",
     "</di", "<a href", "<!--[if gte mso 9]><xml><w:View>Normal</w:View>"],
)  # fmt: skip
def test_markup_that_a_host_cut_off_is_not_shown(end):
    assert sanitize_html(f"<!--[if a]>b<![endif]--><p>Intro</p>{end}", URL) == "<p>Intro</p>"


@pytest.mark.parametrize("wrap", [str, html.escape, "<![CDATA[{}]]>".format])
@pytest.mark.parametrize(
    ("written", "read"),
    {"&#55357;&#56832; &#xD83D;&#xde00;": "😀 😀", "&#147;It&#x92;s&#148;": "“It\u2019s”"}.items(),
)
def test_references_read_the_same_however_they_are_wrapped(wrap, written, read):
    found = episode(f"<title>{wrap(written)}</title><description>{wrap(written)}</description>")
    assert (found.title, found.details["description"]) == (read, read)


@pytest.mark.parametrize("around", ["{}", "<p>{}</p>"])
@pytest.mark.parametrize(
    "text",
    ["When x<y and y>z we win", "Hi <laughs> List<String> end", "Film <The Batman> review",
     "A lone <script> or <title> is slow", "See <www.example.com> now", "<b><i>a</b></i> b",
     "<ul><li>a<li><b>b</b></ul>"],
)  # fmt: skip
def test_unescaped_notes_read_as_they_would_in_cdata(around, text):
    notes = around.format(text)
    wrapped = episode(f"<description><![CDATA[{notes}]]></description>")
    assert episode(f"<description>{notes}</description>") == wrapped


@pytest.mark.parametrize(
    "blank",
    [
        "<p></p>",
        "<p><br></p>\n<p>&nbsp;</p>",
        "<script>x()</script>",
        "<p><b>\u200b</b></p>",
        "\ufeff\xad\ufffc",
        '<img src="data:,">',
    ],
)
def test_blank_notes_give_way_to_the_next_tag(blank):
    tags = f"<content:encoded><![CDATA[{blank}]]></content:encoded><description>Real</description>"
    assert episode(tags).details["description"] == "Real"
