"""Where a run can go on from."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Checkpoint:
    """All that came before is complete. A run resumed from it gives all that came after."""

    state: dict[str, Any]
    """Fit for JSON, and free of secrets."""
