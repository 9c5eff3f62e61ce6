"""Progress bars on standard error."""

from collections.abc import Iterable
from typing import Any


def progress_bar(items: Iterable[Any] | None, unit: str, shown: bool = True, **options: Any) -> Any:
    """Drawn only on a terminal. tqdm is imported late, as it would slow down `--help`."""
    from tqdm import tqdm

    return tqdm(items, unit=f" {unit}", leave=False, disable=None if shown else True, **options)
