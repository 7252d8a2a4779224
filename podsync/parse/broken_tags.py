"""Mends the tags in notes that a typing slip or a host's length limit broke."""

import re

_SUSPECT_VALUE = re.compile(r"""=(?:"[^"<>]*+|'[^'<>]*+)(?:>|</)""")  # quicker to look for
# HTML would read on to the next quote, and drop the words on the way.
_OPEN_QUOTE = re.compile(
    r"""(?P<start><[a-zA-Z]\w*+\s(?:[^<>"']++|"[^"<>]*+"|'[^'<>]*+')*+(?<==))
    (?P<quote>["'])(?P<value>[^<>“”"]*+)[^<>]*+(?:>|(?=</))
    # Unless the value does end, and the tag goes on after it.
    (?!(?:(?!(?P=quote)|</).)*+(?P=quote)(?=[\s/>])[\w\s:.@/-]*+[=>])""",
    re.VERBOSE | re.DOTALL,
)
# Each needs a sign of being code, since notes also talk about such tags.
_CUT_OFF = re.compile(
    r"""<(?:!--\[if\ .*+ | !--\ /?wp:[^<>]*+ | /[a-z]{0,10}+\s*+ | (?:a\ href|img\ src)\s*+
    | (?<=[>\n]<)(?:script|style)(?![^<>]*src=)[^<>]*+>(?:\s*+<!--)?[^<={]*+[={][^<]*+)\Z""",
    re.VERBOSE | re.DOTALL,
)


def close_quotes(text: str) -> str:
    if not _SUSPECT_VALUE.search(text):
        return text
    return _OPEN_QUOTE.sub(lambda match: f'{match["start"]}"{match["value"].rstrip("'")}">', text)


def without_cut_off_end(text: str) -> str:
    """Drops a last tag, comment, script or style that has no end, and would be shown as text."""
    cut = ">" in text and _CUT_OFF.search(text, text.rfind("-->") + 1)
    return text[: cut.start()] if cut else text
