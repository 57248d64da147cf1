"""Reads and writes the checkpoints of checkpoint.h."""

import math
import struct
import zlib
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
MAGIC, VERSION = b"BYTE-GPT", 1
HEADER = struct.Struct("<8s6I")
VOCABULARY = 256


@dataclass(frozen=True)
class Architecture:
    context: int
    width: int
    layers: int
    heads: int

    def options(self) -> list[str]:
        return [word for name, size in vars(self).items() for word in (f"--{name}", str(size))]

    def shapes(self) -> dict[str, tuple[int, ...]]:
        """The parameters, in the order of the file."""
        width, hidden = self.width, math.ceil(8 * self.width // 3 / 8) * 8
        matrices: dict[str, tuple[int, ...]] = {"embedding": (VOCABULARY, width)}
        vectors: dict[str, tuple[int, ...]] = {}
        for layer in range(self.layers):
            matrices[f"{layer}.inputs"] = (width, self.heads, 3, width // self.heads)
            matrices[f"{layer}.projection"] = (width, width)
            matrices[f"{layer}.up"] = (width, 2, hidden)
            matrices[f"{layer}.down"] = (hidden, width)
            vectors[f"{layer}.attention norm"] = vectors[f"{layer}.gate norm"] = (2, width)
            vectors[f"{layer}.position bias"] = (self.heads, self.context)
        return matrices | {"output": (width, VOCABULARY)} | vectors | {"final norm": (2, width)}

    def count(self) -> int:
        return sum(math.prod(shape) for shape in self.shapes().values())

    def split(self, flat: Array) -> dict[str, Array]:
        """Views of each parameter."""
        shapes = self.shapes()
        parts = np.split(flat, np.cumsum([math.prod(shape) for shape in shapes.values()])[:-1])
        return {name: part.reshape(shape) for (name, shape), part in zip(shapes.items(), parts, strict=True)}


def save(path: Path, sizes: Architecture, weights: Array) -> None:
    """As a model that has taken no step."""
    numbers = np.concatenate([weights, np.zeros_like(weights)]).astype("<f4")
    content = HEADER.pack(MAGIC, VERSION, *astuple(sizes), 0) + numbers.tobytes()
    path.write_bytes(content + struct.pack("<I", zlib.crc32(content)))


def load(path: Path) -> tuple[Architecture, Array]:
    content = path.read_bytes()
    is_whole = len(content) > HEADER.size and content[-4:] == struct.pack("<I", zlib.crc32(content[:-4]))
    if not is_whole or HEADER.unpack_from(content)[:2] != (MAGIC, VERSION):
        raise ValueError(f"{path} is not a whole checkpoint of version {VERSION}")
    sizes = Architecture(*HEADER.unpack_from(content)[2:6])
    return sizes, np.frombuffer(content, "<f4", sizes.count(), HEADER.size).astype(np.float64)
