"""The terms that a podcast is found by. Every start of a word is one, so a search is an index lookup."""

import re
import unicodedata

LONGEST_TERM = 10
MOST_WORDS = 80
NO_TERMS = [""]  # unlike a missing field, this says that the podcast has been indexed

_ACCENTS = re.compile("[\u0300-\u036f]")
_STROKED = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"})
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # Thai, Lao, Japanese and Chinese
_WORD = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[\u0900-\u0dff])+)")


def search_terms(title: object, author: object) -> list[str]:
    words = query_terms(f"{title or ''} {author or ''}")
    return sorted({word[:length] for word in words for length in range(1, len(word) + 1)}) or NO_TERMS


def query_terms(text: str) -> list[str]:
    """Without case and accents. A script with no spaces is cut into overlapping pairs of letters."""
    folded = _ACCENTS.sub("", unicodedata.normalize("NFKD", text[:1000].casefold())).translate(_STROKED)
    words: list[str] = []
    for unspaced, word in _WORD.findall(folded.replace("'", "").replace("’", "")):
        words += [unspaced[start : start + 2] for start in range(len(unspaced))] or [word[:LONGEST_TERM]]
    return list(dict.fromkeys(words))[:MOST_WORDS]
