"""Reads the Hive blockchain through one node at a time."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

from podsync.errors import FeedError, PodsyncError
from podsync.fetch import Manners, Request
from podsync.push.outbound import own_fetcher
from podsync.push.podping.pings import Block
from podsync.settings import Settings
from podsync.urls import host_of

JSON = {"Content-Type": "application/json", "Accept": "application/json"}
CURATOR = "podping"  # the accounts that it follows are the trusted ones
ACCOUNTS_A_PAGE = 1000


class NodeError(PodsyncError):
    """The node failed, or answered nonsense."""


class RefusalError(NodeError):
    """The node is up, but did not do what was asked."""


class Chain:
    def __init__(self, settings: Settings, manners: Manners) -> None:
        self._nodes = list(settings.podping_nodes)
        self._fetcher = own_fetcher(settings, proxied=True)
        self._manners = manners
        self._has_ranges = True

    @property
    def host(self) -> str:
        return host_of(self._nodes[0])

    def change_node(self) -> None:
        self._nodes.append(self._nodes.pop(0))
        self._has_ranges = True

    def head(self) -> int:
        with _expected_shape():
            head = int(self._call("condenser_api.get_dynamic_global_properties", [])["head_block_number"])
        if not 0 < head < 2**32:
            raise NodeError("the node named an impossible block")
        return head

    def blocks(self, first: int, count: int) -> list[Block]:
        """Up to `count`, in a row; none if the node does not have the first yet."""
        with _expected_shape():
            found = self._range(first, count) if count > 1 and self._has_ranges else None
            found = found or filter(None, [self._call("condenser_api.get_block", [first])])
            return [_block(number, block) for number, block in enumerate(found, first)]

    def trusted_accounts(self) -> list[str]:
        accounts: dict[str, None] = {}
        with _expected_shape():
            while True:
                start, known = next(reversed(accounts), ""), len(accounts)
                rows = self._call("condenser_api.get_following", [CURATOR, start, "blog", ACCOUNTS_A_PAGE])
                accounts |= dict.fromkeys(str(row["following"]) for row in rows)
                if len(rows) < ACCOUNTS_A_PAGE or len(accounts) == known:
                    break
        if not accounts:
            raise NodeError("the node knows of no trusted account")
        return list(accounts)

    def close(self) -> None:
        self._fetcher.close()

    def _range(self, first: int, count: int) -> Any:
        try:
            return self._call("block_api.get_block_range", {"starting_block_num": first, "count": count})[
                "blocks"
            ]
        except RefusalError:
            self._has_ranges = False
            return None

    def _call(self, method: str, params: object) -> Any:
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()
        request = Request(self._nodes[0], JSON, method="POST", body=body, follow_redirects=False)
        try:
            answer = json.loads(self._fetcher.fetch(request, self._manners).body)
        except FeedError as error:
            if error.status:
                raise RefusalError(f"the node answered {method} with HTTP {error.status}") from None
            raise NodeError(str(error)) from None
        if "error" in answer:
            raise RefusalError(f"the node answered {method} with an error")
        return answer["result"]


def _block(number: int, block: Any) -> Block:
    operations = [operation for entry in block["transactions"] for operation in entry["operations"]]
    return Block(number, datetime.fromisoformat(block["timestamp"]).replace(tzinfo=UTC), operations)


@contextmanager
def _expected_shape() -> Iterator[None]:
    try:
        yield
    except LookupError, TypeError, ValueError, OverflowError, RecursionError:
        raise NodeError("the node's answer is not what the Hive API promises") from None
