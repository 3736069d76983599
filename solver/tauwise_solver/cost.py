"""What a question costs, so that whoever runs it can choose where, or decline."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

MAX_PARTS = 100


class CostClass(IntEnum):
    """How long a computation takes, which decides where a server runs it."""

    INLINE = 0
    """Tens of microseconds, less than a hop to a thread costs."""
    LIGHT = 1
    """Up to about 100 ms."""
    DRAWING = 2
    """A light answer's chart, whose renderer holds the interpreter lock."""
    HEAVY = 3
    """Longer, and so kept where it never delays the light ones."""


@dataclass
class Cost:
    """Estimates, by which a job is refused before it starts."""

    parts: int
    result_bytes: int
    seconds: float = 0
    memory_bytes: float = 0


@dataclass
class Work:
    """A question, cut into parts that can run in any order, anywhere, and more than once."""

    cost: Cost
    compute: Callable[[int, int], bytes]
    """Gets a part's index and the number of parts."""
    combine: Callable[[list[bytes]], bytes]
    """Makes the JSON answer of all the parts."""

    def run(self) -> bytes:
        """The JSON answer, computed here and now."""
        return self.combine([self.compute(0, 1)])


def share_of(count: int, part: int, parts: int) -> slice:
    """Which of `count` items fall to one part."""
    return slice(count * part // parts, count * (part + 1) // parts)
