"""What a request makes MongoDB do."""

from dataclasses import dataclass
from itertools import islice

from tests.support.spies import examined, mongo_commands


@dataclass
class Cost:
    round_trips: int
    keys: int
    documents: int


def cost_of(api, db, path, **params):
    with mongo_commands() as commands:
        assert api.get(path, params=params).ok
    reads = [examined(db, command) for name, command in commands if name in ("find", "aggregate", "count")]
    return Cost(len(commands), sum(read[0] for read in reads), sum(read[1] for read in reads))


def cursor_of_page(api, number, path, **params):
    [before] = islice(api.pages(path, **params), number - 2, number - 1)
    assert before["next_cursor"]
    return before["next_cursor"]
