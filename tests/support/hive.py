"""A Hive blockchain, and nodes for it on loopback hosts."""

import json
from datetime import UTC, datetime

from tests.support.hosts import Reply

TRUSTED = "podping.aaa"


def operation(payload, name="pp_podcast_update", account=TRUSTED):
    text = payload if isinstance(payload, str) else json.dumps(payload)
    fields = {"id": name, "required_auths": [], "required_posting_auths": [account], "json": text}
    return ["custom_json", fields]


def ping(*urls, reason="update", medium="podcast", account=TRUSTED):
    payload = {"version": "1.1", "medium": medium, "reason": reason, "iris": urls, "sessionId": 2**64 - 1}
    return operation(payload, f"pp_{medium}_{reason}", account)


class Hive:
    def __init__(self):
        self.head = 90_000_000
        self.followed = [TRUSTED]
        self._blocks = {}

    def add_block(self, *operations, at=None):
        self._blocks[self.head + 1] = at or datetime.now(UTC), operations
        self.head += 1

    def block(self, number, spell=lambda operation: operation):
        if number > self.head:
            return None
        at, operations = self._blocks.get(number, (datetime.now(UTC), ()))
        transactions = [{"operations": [spell(operation)]} for operation in operations]
        return {"timestamp": at.strftime("%Y-%m-%dT%H:%M:%S"), "transactions": transactions}


class Node:
    def __init__(self, hive, host):
        self.hive, self.host = hive, host
        self.url = host.route("/", self._answer)
        self.calls = []
        self.refuses = set()  # methods that get an `error`, with HTTP 200
        self.stuck_at = None

    def _answer(self, seen):
        call = json.loads(seen.body)
        self.calls.append(call["method"])
        if call["method"] in self.refuses:
            outcome = {"error": {"code": -32603, "message": "Internal Error"}}
        else:
            outcome = {"result": self._result(call["method"], call["params"])}
        return Reply(200, json.dumps({"jsonrpc": "2.0", "id": call["id"]} | outcome).encode())

    def _result(self, method, params):
        match method, params:
            case "condenser_api.get_dynamic_global_properties", []:
                return {"head_block_number": self.stuck_at or self.hive.head}
            case "condenser_api.get_block", [number]:
                return self.hive.block(number)
            case "block_api.get_block_range", {"starting_block_num": first, "count": count}:
                blocks = (self.hive.block(number, _typed) for number in range(first, first + count))
                return {"blocks": list(filter(None, blocks))}
            case "condenser_api.get_following", ["podping", start, "blog", limit]:
                names = [name for name in sorted(self.hive.followed) if name >= start][:limit]
                return [{"follower": "podping", "following": name, "what": ["blog"]} for name in names]
        raise AssertionError(f"no such call: {method}")


def _typed(operation):
    return {"type": f"{operation[0]}_operation", "value": operation[1]}
