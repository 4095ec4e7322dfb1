"""Arrays and tables as compact text, which assets/unpacking.js reads. No name can be taken for markup."""

import json
from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import deflate
import numpy as np
import pandas as pd

COMPRESSION = 4  # Higher levels take twice as long to save a few percent.


@dataclass(frozen=True)
class LogScale:
    """Copy number as a small integer: `steps` times the logarithm of one more than the copies."""

    steps: int
    dtype: type[np.unsignedinteger]

    def encode(self, copies: np.ndarray) -> np.ndarray:
        """The largest integer stands for NaN."""
        missing = np.iinfo(self.dtype).max
        levels = np.minimum(np.rint(np.log1p(copies) * self.steps), missing - 1)
        return np.where(np.isnan(levels), missing, levels).astype(self.dtype)


CELL_SCALE = LogScale(32, np.uint8)  # At two copies it rounds by under 0.05, and it reaches 2,800.
CLONE_SCALE = LogScale(256, np.uint16)  # Pooled counts have less noise to hide the steps.


def pack(document: dict[str, Any]) -> list[str]:
    """Blocks of base64: the document as JSON, and then each array, to which the JSON refers by number."""
    arrays: list[np.ndarray] = []

    def refer(value: np.ndarray | pd.DataFrame) -> Any:
        if isinstance(value, pd.DataFrame):
            return [column(str(name), values) for name, values in value.items()]
        arrays.append(value)
        return {"block": len(arrays), "dtype": value.dtype.name}

    text = json.dumps(document, default=refer, allow_nan=False, separators=(",", ":"))
    contents = [text.encode(), *map(byte_planes, arrays)]
    return [b64encode(deflate.zlib_compress(content, COMPRESSION)).decode() for content in contents]


def byte_planes(array: np.ndarray) -> bytes:
    """The lowest byte of every value, then the next, and so on. Bytes of one rank compress well together."""
    return np.ascontiguousarray(array).reshape(-1, 1).view(np.uint8).T.tobytes()


def column(name: str, values: pd.Series) -> dict[str, Any]:
    """With None for what is missing, and numbers as precise as in the exported tables."""
    plain: Callable[[Any], object]
    if pd.api.types.is_bool_dtype(values):
        kind, plain = "flag", bool
    elif pd.api.types.is_numeric_dtype(values):
        kind, plain = "number", rounded
    else:
        kind, plain = "text", str
    entries = zip(values.tolist(), values.isna(), strict=True)
    return {
        "name": name,
        "kind": kind,
        "values": [None if is_missing or value == "" else plain(value) for value, is_missing in entries],
    }


def rounded(number: float) -> float | None:
    if isinstance(number, int):
        return number
    return float(f"{number:.8g}") if np.isfinite(number) else None
