"""Which HTML the notes may keep."""

from collections.abc import Callable
from functools import lru_cache

from turbohtml import parse_fragment
from turbohtml.clean import OnDisallowed, Policy, Sanitizer

from podsync.parse.values import clean_url

type Sanitize = Callable[[str], str]


def _names(*lines: str) -> frozenset[str]:
    return frozenset(" ".join(lines).split())


_TAGS = _names(
    "article aside blockquote center details div figcaption figure footer header hgroup hr nav p pre summary",
    "h1 h2 h3 h4 h5 h6 dd dl dt li ol ul caption col colgroup table tbody td th thead tr a area img map",
    "abbr acronym b bdi bdo br cite code data del dfn em i ins kbd mark q rp rt rtc ruby s samp small span",
    "strike strong sub sup time tt u var wbr",
)
_ALIGNMENT = "align char charoff"
_ATTRIBUTES = {
    "*": _names("lang title"),
    "a": _names("href hreflang"),
    "img": _names("src alt align height width"),
    "bdo": _names("dir"),
    "hr": _names("align size width"),
    "ol": _names("start"),
    "table": _names(_ALIGNMENT, "summary"),
    "td": _names(_ALIGNMENT, "colspan rowspan headers"),
    "th": _names(_ALIGNMENT, "colspan rowspan headers scope"),
    **dict.fromkeys(["tbody", "thead", "tr"], _names(_ALIGNMENT)),
    **dict.fromkeys(["col", "colgroup"], _names(_ALIGNMENT, "span")),
    **dict.fromkeys(["blockquote", "q"], _names("cite")),
    **dict.fromkeys(["del", "ins"], _names("cite datetime")),
}
_LINKS = _names("href src cite")


@lru_cache(maxsize=64)
def sanitizer(base_url: str) -> Sanitize:
    """Leaves only HTTP(S) links, the relative ones resolved against `base_url`."""

    def resolve(tag: str, name: str, value: str) -> str | None:
        if name not in _LINKS or value.startswith(("https://", "http://")):
            return value
        return clean_url(value, base_url)

    policy = Policy(
        tags=_TAGS,
        attributes=_ATTRIBUTES,
        url_schemes=frozenset({"http", "https"}),
        attribute_filter=resolve,
        set_attributes={"a": {"rel": "noopener noreferrer"}},
        on_disallowed_tag=OnDisallowed.STRIP,
        remove_with_content=frozenset({"script", "style"}),
        allow_svg=False,
        allow_mathml=False,
        # Otherwise a tag that a browser would nest differently, as in `<h2><font><h2>`, is shown as text.
        # No kept tag changes how its content is read, so any nesting of them is safe.
        xml=True,
    )
    clean = Sanitizer(policy).sanitize_node
    return lambda markup: clean(parse_fragment(markup, positions=False)).inner_html
