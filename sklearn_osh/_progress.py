"""Progress bars for `verbose=True`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm.auto import tqdm

FORMAT = "{l_bar}{bar}| {elapsed} spent, {remaining} to go"


class _Bar(tqdm):
    monitor_interval = 0  # tqdm's watchdog thread would outlive the bar


@contextmanager
def progress_bar(title: str, total: float, shown: bool) -> Iterator[Callable[[float], None]]:
    """Yield a function that any thread may call to advance the bar."""
    if not shown:
        yield lambda _amount: None
        return
    with _Bar(desc=title, total=total, bar_format=FORMAT, miniters=0) as bar:

        def advance(amount: float) -> None:
            with bar.get_lock():
                bar.update(min(amount, total - bar.n))

        yield advance
