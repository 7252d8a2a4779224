"""Reads an element's children into fields, by the rules that the namespace modules declare."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from podsync.parse.document import Element, text_of
from podsync.parse.limits import MAX_CHILDREN, MAX_LIST, MAX_SOURCE
from podsync.parse.problems import Report, quoted
from podsync.parse.values import clean_url

type Read = Callable[[Element, Reader], Any]
# Turns trimmed, non-empty text found in an element into a value, or reports it and gives None.
type Convert = Callable[[str, Element, Reader], Any]
# The field, the child's index, and how to read it: a `Convert` of its text saves a call on the hot path.
type _Step = tuple[str, int, Read, Convert | None]
type _Plan = tuple[list[_Step], list[tuple[str, list[tuple[int, Read]]]]]


@dataclass(frozen=True, slots=True)
class Content:
    """Reads an element's text."""

    convert: Convert

    def __call__(self, element: Element, reader: Reader) -> Any:
        text = text_of(element)
        return self.convert(text, element, reader) if text else None


@dataclass(frozen=True, slots=True)
class Rule:
    """Tag `tag` gives `field` the result of `read`, unless that is None.

    Of several rules for one field, the lowest rank that gives a value wins, and the rest are never run.
    With `many`, each `read` gives a list, and the field is all of them joined.
    """

    tag: str  # in lower case
    field: str
    read: Read
    rank: int = 0
    many: bool = False


class Table:
    """The rules for the children of one kind of element, by `prefix:tag`."""

    def __init__(self, rules: Iterable[tuple[str, Rule]]) -> None:
        self.rules: dict[str, list[Rule]] = {}
        self.field_order: dict[str, int] = {}
        for prefix, rule in rules:
            self.rules.setdefault(f"{prefix}:{rule.tag}", []).append(rule)
            self.field_order.setdefault(rule.field, len(self.field_order))


class Reader:
    """The state of one parse."""

    def __init__(self, url: str, report: Report, name_of: Callable[[str], str]) -> None:
        self.url = url
        self.report = report
        self.budget = report.budget
        self.name_of = name_of
        self.item_number = 0  # 0 in the channel
        self.lost_media = False
        self._last_problem: tuple[int, str] | None = None
        self._plans: dict[tuple[object, ...], _Plan] = {}
        self._plans_size = 0

    def fields(self, children: list[Element], table: Table) -> dict[str, Any]:
        self.budget.check_time()
        if len(children) > MAX_CHILDREN:
            self.limited(children, "a list of tags", MAX_CHILDREN)
        # The items of a feed mostly have the same tags, so the rules are matched once for each shape.
        shape = (table, *[child.tag for child in children])
        if (plan := self._plans.get(shape)) is None:
            if (size := self._plans_size + len(shape)) > MAX_CHILDREN:
                self._plans, size = {}, len(shape)
            self._plans_size = size
            plan = self._plans[shape] = self._plan(children, table)
        fields: dict[str, Any] = {}
        for field, index, read, convert in plan[0]:
            if field in fields:
                continue
            child = children[index]
            if convert and not len(child):
                value = (
                    convert(text, child, self) if (text := (child.text or "")[:MAX_SOURCE].strip()) else None
                )
            else:
                value = read(child, self)
            if value is not None:
                fields[field] = value
        for field, sources in plan[1]:
            if values := [value for index, read in sources for value in read(children[index], self)]:
                fields[field] = self.limited(values, field)
        return fields

    def _plan(self, children: Sequence[Element], table: Table) -> _Plan:
        matches = [
            (table.field_order[rule.field], rule.rank, index, rule)
            for index, child in enumerate(children)
            for rule in table.rules.get(self.name_of(child.tag), ())
        ]
        steps: list[_Step] = []
        lists: dict[str, list[tuple[int, Read]]] = {}
        for _, _, index, rule in sorted(matches, key=itemgetter(0, 1, 2)):
            if rule.many:
                lists.setdefault(rule.field, []).append((index, rule.read))
            else:
                convert = rule.read.convert if isinstance(rule.read, Content) else None
                steps.append((rule.field, index, rule.read, convert))
        return steps, list(lists.items())

    def limited[T](self, values: list[T], what: str, limit: int = MAX_LIST) -> list[T]:
        if len(values) > limit:
            self.problem("list_too_long", f"only the first {limit:,} entries of {what} were kept")
            del values[limit:]
        return values

    def base_url(self, element: Element) -> str:
        base = element.base
        return (base and clean_url(base, self.url)) or self.url

    @property
    def place(self) -> str:
        return f"item {self.item_number}" if self.item_number else "channel"

    def problem(self, code: str, message: str) -> None:
        self.budget.check_time()
        # Two rules may read one tag.
        if (self.item_number, message) != self._last_problem:
            self._last_problem = (self.item_number, message)
            self.report.add(code, message, self.place)

    def unreadable(self, code: str, element: Element, value: str) -> None:
        self.problem(code, f"the value {quoted(value)} in <{local_name(element)[:40]}> cannot be read")


def children_of(element: Element) -> list[Element]:
    """One more than is read, so that the cut can be reported."""
    return element[: MAX_CHILDREN + 1]  # type: ignore[index, return-value]  # the stubs lack slices


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2].lower()
