"""Keeps the text in notes that HTML would swallow, such as `x<y`, `<ann@example.com>` or `?a=1&copy=2`.

Feeds do not say whether notes are HTML or plain text, and many mix the two. Safety is the sanitiser's job.
"""

import re
from html.entities import html5

from podsync.parse.broken_tags import without_cut_off_end
from podsync.parse.sanitizer import KEPT_TAGS

_NAME = r"[a-zA-Z][\w:-]*+"
_USUAL_TAG = r"/?(?:p|a|br|li|strong|em|ul|span|h[1-6r]|img|b|i|u|ol|div|small)(?:>| ?/>| [a-z-]++=)"
_VALUE = r"""=(?:"[^"]*+"|'[^']*+')(?=[\s/>])"""
_REST_OF_TAG = rf"(?=\s|/\s*+>|>)(?:[^<>=-]++|{_VALUE}|=|-(?!->))*+>?"  # it leaves a comment's end alone
_SUSPECT_TAG = re.compile(
    rf"<(?!{_USUAL_TAG})(?:/?(?P<name>{_NAME})(?P<rest>{_REST_OF_TAG})|!--|[!?/a-zA-Z])"
)
_END_TAG = re.compile(rf"</({_NAME})")
_ATTRIBUTE = re.compile(rf"\s++{_NAME}\s*+=")
_DECLARATION = re.compile(r"<(?:!doctype|!\[|\?xml)", re.IGNORECASE)
# HTML needs no semicolon after its oldest entities, and finds them at the start of any word.
_OPEN_REFERENCE = re.compile(r"&(?!nbsp|amp;)([a-zA-Z][a-zA-Z0-9]*+[=;]?)")
# The sanitiser drops these, and the words on either side would run together.
_AS_DIV = {"address", "dialog", "dir", "fieldset", "form", "legend", "main", "menu", "section"}
_AS_SPACE = {"button", "label", "option"}
KNOWN_TAGS = KEPT_TAGS | _AS_DIV | {"big", "body", "font", "head", "html", "input", "nobr", "o:p", "tfoot"}
_TABLE_PARTS = {"tr", "td", "th"}
EMPTY_TAGS = {"br", "hr", "img"}
# Left open, these take all that follows as their content.
_GREEDY_TAGS = {"script", "style", "iframe", "title", "textarea", "xmp", "plaintext", "noembed", "noframes",
                "template", "svg", "math", "xml"}  # fmt: skip


def escape_lookalikes(text: str) -> str:
    if "<![CDATA[" in text:  # wrapped twice
        text = text.replace("<![CDATA[", "").replace("]]>", "")
    text = _OPEN_REFERENCE.sub(lambda match: match[0] if match[1] in html5 else f"&amp;{match[1]}", text)
    return _mend_tags(without_cut_off_end(text)) if _SUSPECT_TAG.search(text) else text


def _mend_tags(text: str) -> str:
    closed = set(map(str.lower, set(_END_TAG.findall(text))))
    last_comment_end = text.rfind("-->")
    has_table = "table" in closed or "<table" in text

    def mend(match: re.Match[str]) -> str:
        name, rest = (match["name"] or "").lower(), match["rest"]
        if match[0] == "<!--":
            is_markup = match.start() < last_comment_end
        elif not name:
            is_markup = bool(_DECLARATION.match(text, match.start()))
        else:
            is_markup = _is_tag(name, rest, is_closed=name in closed)
        if not is_markup:
            return f"&lt;{match[0][1:]}"
        if name in _GREEDY_TAGS and (name not in closed or rest.endswith("/>")):
            return ""
        if name == "noscript":  # its markup would be shown as text
            return ""
        if name in _AS_DIV:
            return "</div>" if match[0][1] == "/" else "<div>"
        # Outside a table HTML ignores its parts, and the cells would run together.
        return " " if name in _AS_SPACE or (name in _TABLE_PARTS and not has_table) else match[0]

    return _SUSPECT_TAG.sub(mend, text)


def _is_tag(name: str, rest: str, *, is_closed: bool) -> bool:
    has_attribute = bool(_ATTRIBUTE.match(rest))
    if not rest.endswith(">"):  # hosts shorten notes in the middle of a tag
        return has_attribute and name in KNOWN_TAGS
    if is_closed or has_attribute or rest.endswith("/>") or name in EMPTY_TAGS:
        return True
    return name in KNOWN_TAGS and (rest.strip() == ">" or "=" in rest)
