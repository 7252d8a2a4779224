"""The notes' sanitiser, held against two others' readings of HTML."""

from functools import partial
from html.parser import HTMLParser

import nh3
from hypothesis import given, settings
from hypothesis import strategies as st

from podsync.parse import clean_url, sanitize_html
from tests.parse.documents import URL

USUAL_TAGS = ["a", "p", "b", "i", "em", "div", "span", "ul", "li", "img", "br", "h2", "blockquote",
              "font", "o:p", "script", "style"]  # fmt: skip
ODD_TAGS = ["table", "tr", "td", "svg", "math", "iframe", "form", "select", "textarea", "title",
            "noscript", "template", "xmp", "plaintext"]  # fmt: skip
LINKS = ["https://b.example/?a=1&b=2", "/x", "//c.example", "#t", "", "mailto:a@b", "javascript:x()"]
ATTRIBUTES = [
    *(f' {name}="{url}"' for name in ("href", "src") for url in LINKS),
    "", ' onclick="x()"', ' style="color:red"', ' title="a<b>&quot;"', " rel=me", " width=3",
]  # fmt: skip
TEXTS = ["x", " ", "\n", "&amp;", "&nbsp", "< ", ">", "&", "é😀", "<!-- x -->"]
ODD_ATTRIBUTES = [' cite="/x"', ' cite="javascript:x()"', ' title="', " href"]
ODD_TEXTS = ["<", "<!--", "-->", "<![CDATA[", "]]>"]


def soup(tags, attributes, texts):
    name = st.sampled_from(tags)
    start = st.builds("<{}{}>".format, name, st.sampled_from(attributes))
    return st.lists(start | name.map("</{}>".format) | st.sampled_from(texts), max_size=40).map("".join)


class Markup(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags = []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))


@settings(max_examples=300)
@given(soup(USUAL_TAGS, ATTRIBUTES, TEXTS))
def test_usual_notes_come_out_as_from_nh3(markup):
    theirs = nh3.clean(markup, url_schemes={"http", "https"}, url_relative=partial(clean_url, base_url=URL))
    assert sanitize_html(markup, URL) == theirs.strip()


@settings(max_examples=300)
@given(soup(USUAL_TAGS + ODD_TAGS, ATTRIBUTES + ODD_ATTRIBUTES, TEXTS + ODD_TEXTS))
def test_only_harmless_tags_and_web_links_are_left(markup):
    for tag, attributes in Markup(sanitize_html(markup, URL)).tags:
        assert tag in nh3.ALLOWED_TAGS
        assert attributes.keys() <= nh3.ALLOWED_ATTRIBUTES.get(tag, set()) | {"title", "rel"}
        assert attributes.get("rel") == ("noopener noreferrer" if tag == "a" else None)
        for name in attributes.keys() & {"href", "src", "cite"}:
            assert attributes[name].startswith("https://")
