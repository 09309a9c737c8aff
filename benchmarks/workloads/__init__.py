"""What is raced. Each module here lists its `WORKLOADS`, and `benchmarks.race` finds them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

# A contender takes the loaded data and a `race.Clock`, and returns checks to print by its times.
type Contender = Callable[[Any, Any], dict[str, float]]


@dataclass(frozen=True)
class Workload:
    """A race between `ours` and the fastest of some `peers`, on whatever `load()` returns."""

    group: str
    name: str
    load: Callable[[], Any]
    ours: Contender
    peers: dict[str, Contender] = field(default_factory=dict)
    # Peers that are allowed to finish, however long they take.
    uncapped: tuple[str, ...] = ()
