"""What a network, a table and a copy in cheaper arithmetic have in common."""

from typing import Any, Protocol

from .samples import Rows
from .values import Array

Json = dict[str, Any]


class Model(Protocol):
    def outputs(self, rows: Rows) -> tuple[Array, Array]:
        """What the program would compute for each call, and whether the call ran exactly."""
