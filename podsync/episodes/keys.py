"""An episode's `dedupe_key`."""

from hashlib import sha256


def own_key(guid: str | None, enclosure_url: str) -> str:
    """The key of an episode that shares its GUID with no other. The GUID is trimmed already."""
    return f"guid:{guid}" if guid else f"enclosure:{_hex(enclosure_url)}"


def shared_key(guid: str, enclosure_url: str) -> str:
    """The key of an episode whose GUID key belongs to another."""
    return f"shared:{_hex(enclosure_url)}:{guid}"


def _hex(text: str) -> str:
    return sha256(text.encode()).hexdigest()
