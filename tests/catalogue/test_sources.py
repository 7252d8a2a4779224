from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from podsync.catalogue.opml import write_opml
from podsync.catalogue.sources import Entry, read_source

A, B = "https://a.example/feed", "https://b.example/rss?ids=1,2;3"
OPML = f"""<?xml version="1.0"?>
<opml version="2.0"><body>
<outline text="Folder"><outline text="Inner">
  <!-- two
       lines -->
  <outline type="rss" text="Café" xmlUrl="{A}"/>
</outline></outline>
<outline type="link" text="Bookmark" url="https://site.example/"/>
<outline text="Long blurb" title="Q&amp;A" xmlUrl="{B}">
  <outline type="podcast-episode" url="https://b.example/1"/></outline>
</body></opml>"""


def read(text, encoding="utf-8"):
    return list(read_source(text.encode(encoding), "subs"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("old", "new"),
    [("", ""), ("\n", "\r\n"), ("xmlUrl", "XMLURL"), ("outline", "Outline"), ("&amp;", "&"),
     ("é", "&eacute;"), ("<?xml", "  <?xml"), ('"/>', '">'), ('text="Long blurb"', 'text="The "best" show"')],
)  # fmt: skip
def test_opml(old, new, encoding):
    assert read(OPML.replace(old, new), encoding) == [
        Entry("subs, line 6", A, "Café"),
        Entry("subs, line 9", B, "Q&A"),
    ]


def test_unescaped_html_in_a_title_loses_no_feed():
    text = OPML.replace("Long blurb", 'See <a href="x">this</a>')
    assert [entry.url for entry in read(text)] == [A, B]


def test_a_bad_outline_and_a_cut_are_reported():
    entries = read(OPML.replace(A, "ftp://a.example/")[:-20])
    assert [(entry.place, entry.url) for entry in entries] == [
        ("subs, line 6", None), ("subs, line 9", B), ("subs", None)
    ]  # fmt: skip
    assert "only http" in entries[0].error
    assert "cut off" in entries[2].error


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<rss><channel/></rss>", "is a feed"),
        ("<!doctype html><html>", "not OPML"),
        ('<!DOCTYPE opml [<!ENTITY a "b">]><opml/>', "entities"),
        (" \n", "empty"),
        ("PK\x03\x04", "not plain text"),
    ],
)
def test_other_files_get_one_error(text, cause):
    (entry,) = read(text)
    assert cause in entry.error


@settings(derandomize=True, deadline=None)
@given(
    st.lists(
        st.none()
        | st.text(
            st.characters(codec="utf-8", min_codepoint=32, max_codepoint=0xFFFD)
            | st.sampled_from("\t\r\n<&\"'😀"),
            min_size=1,
        )
    )
)
def test_opml_round_trips(titles):
    podcasts = [(f"https://a.example/{number}?a=1&b='", title) for number, title in enumerate(titles)]
    assert [(entry.url, entry.title) for entry in read("".join(write_opml(podcasts)))] == podcasts


def test_characters_that_xml_cannot_hold_are_dropped_on_export():
    assert read("".join(write_opml([(A, "a\0\x1b\ud800b")])))[0].title == "ab"


@pytest.mark.parametrize(("name", "count"), [("gnome-podcasts.opml", 6), ("radiofeed.opml", 11)])
def test_real_exports(name, count):
    if not (path := Path(__file__).parents[3] / "shared" / "opml" / name).exists():
        pytest.skip("the real exports are absent")
    assert [bool(entry.url and entry.title) for entry in read_source(path.read_bytes(), name)] == [
        True
    ] * count


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_bad_line_is_reported_by_number_and_the_rest_go_on(encoding, newline):
    entries = read(newline.join(["# mine", "Feed URL", "", f"  {A}  # good", "not a url", B, ""]), encoding)
    assert [(entry.place, entry.url, bool(entry.error)) for entry in entries] == [
        ("subs, line 4", A, False), ("subs, line 5", None, True), ("subs, line 6", B, False)
    ]  # fmt: skip


@pytest.mark.parametrize(
    "text",
    [f"{A}\n{B}", f"<{A}>\n'{B}'", f"My podcasts\n\n- {A}\n- {B}", f'url\n{A}\n"{B}"', f"{A} {B}",
     f"{A},\n{B},", f"```\n{A}\n{B}\n```",
     f"a.example/feed\n{B}\n\x1a", f"feed_url,notes\n{A}\n\"{B}\",\"two\nlines\"\n,\n"],
)  # fmt: skip
def test_lists(text):
    assert [(entry.url, entry.title) for entry in read(text)] == [(A, None), (B, None)]


@pytest.mark.parametrize("url", [B, "https://a.example/show,42.xml", "https://a.example/feed;id=1"])
def test_commas_inside_urls_are_not_columns(url):
    assert [entry.url for entry in read(f"{url}\n{url}")] == [url, url]


def test_a_one_word_title_is_not_part_of_the_url():
    assert read(f"{A},Serial") == [Entry("subs, line 1", A, "Serial")]


@pytest.mark.parametrize(
    "text",
    [
        f'Title,Website,RSS Feed\n"One, two",https://site.example/,{A}\n#2 show,,"{B}"',
        f'sep=;\nExported 2024\n;\n"Name";"URL"\nOne, two;{A}\n#2 show;"{B}"',
        f'url,name\n{A},"One,\ntwo"\n"{B}",#2 show',
        f"{A}\tOne, two\n{B}\t#2 show",
        f'1,"One, two",{A}\n2,#2 show,"{B}"',
        f"[One, two]({A})\n[#2 show]({B})",
    ],
)
def test_columns(text):
    assert [(entry.url, entry.title) for entry in read(text)] == [(A, "One, two"), (B, "#2 show")]


def test_a_stray_quote_swallows_no_line():
    assert [entry.url for entry in read(f'title,url\n"Open,{A}\nFine,{A}2')] == [A, A + "2"]


def test_two_unnamed_url_columns_are_not_guessed():
    (entry,) = read(f"One,{A},https://site.example/")
    assert "header row" in entry.error


@settings(derandomize=True, deadline=None)
@given(
    st.binary()
    | st.lists(st.sampled_from([A, B, *',;"\t\n <>#\0', "url", "<opml>", "<outline "]))
    .map("".join)
    .map(str.encode)
)
def test_any_bytes_give_urls_or_errors(data):
    assert all(bool(entry.url) != bool(entry.error) for entry in read_source(data, "subs"))


def test_a_few_lines_with_titles_among_bare_urls():
    bare = [f"https://a.example/{name}" for name in ("1", "2", "3", "4", "5", "a,b", "x?show=A,Big")]
    titled = ["https://b.example/f,My show", "https://b.example/m;Title", "My show,https://b.example/n"]
    entries = list(read_source("\n".join(bare + titled).encode(), "list"))
    assert [entry.url for entry in entries] == bare + [f"https://b.example/{name}" for name in "fmn"]
    assert [entry.title for entry in entries[-3:]] == ["My show", "Title", "My show"]


def test_a_file_without_a_feed_says_so():
    (entry,) = read_source(b'<opml><body><outline text="Folder"/></body></opml>', "subs.opml")
    assert entry.error == "the file lists no feed"
