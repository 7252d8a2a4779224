import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from podsync.errors import UsageError
from podsync.urls import clean_feed_url, derive_guid, host_of, origin_of, url_key

PASTED = {
    " \u200bhttps://a.example/Feed\xa0\n": "https://a.example/Feed",
    '"<https://a.example/f>"': "https://a.example/f",
    "“a.example/f”": "https://a.example/f",
    "//a.example": "https://a.example",
    "127.0.0.1:8000/f": "http://127.0.0.1:8000/f",
    "a.example:443/f": "https://a.example/f",
    "feed://a.example/f": "http://a.example/f",
    "feed:https://a.example/f": "https://a.example/f",
    "ITPC://a.example/f": "http://a.example/f",
    "pcast://a.example/f": "http://a.example/f",
    "podcast://https://a.example/f": "https://a.example/f",
    "HTTPS://A.Example:443/F?K=V#top": "https://a.example/F?K=V",
    "http://a.example:443": "http://a.example:443",
    "https://Bücher.example/é f?q=ü": "https://xn--bcher-kva.example/%C3%A9%20f?q=%C3%BC",
    "http://[2001:DB8:0::1]:81/f": "http://[2001:db8::1]:81/f",
}
REFUSED = {
    "": "empty",
    "s3cret": "not a URL",
    "s3cret words here": "not a URL",
    "s3cret.opml": "not a URL",
    "./s3cret/list": "not a URL",
    "https://": "host name",
    "https://a.example:99999/s3cret": "port",
    "https://a.example/s3cret\nhttps://b.example/": "line break",
    "ftp://a.example/s3cret": "only http",
    "mailto:s3cret@a.example": "only http",
    "https://a.example/" + "s3cret" * 1000: "longer than",
    "https://me:s3cret@a.example/": "PODSYNC_CREDENTIALS_FILE",
    "https://s3cret@a.example/": "PODSYNC_CREDENTIALS_FILE",
    "https://me:s3cret#/?@a.example/": "PODSYNC_CREDENTIALS_FILE",
    "me:s3cret@a.example/f": "PODSYNC_CREDENTIALS_FILE",
}
SPLINTERS = st.sampled_from(
    [*"aB.:/?#@[]%é <>\"'0\\\xa0\ud800ſ", "http://", "feed:", "a.example", ":80", "::1"]
)


@pytest.mark.parametrize(("text", "url"), PASTED.items())
def test_pasted_urls(text, url):
    assert clean_feed_url(text) == url


@pytest.mark.parametrize(("text", "cause"), REFUSED.items(), ids=lambda value: value[:30])
def test_refusals_name_the_cause_and_not_the_url(text, cause):
    with pytest.raises(UsageError, match=cause) as raised:
        clean_feed_url(text)
    assert "s3cret" not in str(raised.value)


@settings(derandomize=True, deadline=None)
@given(st.text("aZ09-._~!$&'()*+,;=:@/?%"))
def test_a_valid_path_and_query_are_never_altered(target):
    assert clean_feed_url(f"HTTPS://A.example/{target}") == f"https://a.example/{target}"


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.sampled_from(["", "https://", "a.example", "http://a.example/"]), st.lists(SPLINTERS).map("".join))
def test_cleaning_is_idempotent_and_the_rest_never_raise(start, rest):
    text = start + rest
    assert all(isinstance(function(text), str) for function in (url_key, host_of, origin_of, derive_guid))
    try:
        url = clean_feed_url(text)
    except UsageError:
        return
    assert clean_feed_url(url) == clean_feed_url(f" {url} ") == url
    assert url_key(url) == url_key(text)
    assert url.startswith(origin_of(url))
    assert host_of(url)


def test_keys():
    assert {url_key(url) for url in ("http://A.example/f//", "a.example:443/f#x")} == {"a.example/f"}
    assert url_key("https://a.example:81/F/?next=/") == "a.example:81/F?next=/"


@pytest.mark.parametrize(
    ("url", "host", "origin"),
    [
        ("HTTPS://me:p@ss@A.example:443/x@y", "a.example", "https://a.example"),
        ("http://[::1]:81?x", "::1", "http://[::1]:81"),
        ("nonsense", "", ""),
    ],
)
def test_hosts_and_origins(url, host, origin):
    assert (host_of(url), origin_of(url)) == (host, origin)


def test_derived_guids_match_the_namespaces_examples():
    assert derive_guid("https://podnews.net/rss/") == "9b024349-ccf0-5f69-a609-6b82873eab3c"
    assert derive_guid("http://mp3s.nashownotes.com/pc20rss.xml") == "917393e3-1b1e-5cef-ace4-edaa54e1f810"
