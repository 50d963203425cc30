"""The little that the tool does with RSF files: removing one, and comparing two."""

import array
import contextlib
import math
import os
import re
import sys
from typing import BinaryIO, NamedTuple, Optional

_END_OF_HEADER = b"\x0c\x0c\x04"
_HEADER_LIMIT = 1 << 22
_CHUNK = 1 << 20
_TYPES = {"float": "f", "complex": "f", "double": "d", "int": "i", "short": "h", "long": "q"}


class _Data(NamedTuple):
    path: str
    offset: int
    form: str  # data_format


def _locate(path: str) -> _Data:
    """Where a file's samples are. A file that is not RSF is all data, of no known form."""
    with open(path, "rb") as stream:
        header, end, _ = stream.read(_HEADER_LIMIT).partition(_END_OF_HEADER)
    pairs = re.findall(r'(?<!\S)(in|data_format)=(?:"([^"]*)"|(\S+))', os.fsdecode(header))
    keys = {key: quoted or bare for key, quoted, bare in pairs}
    form = keys.get("data_format", "native_float")
    if end and keys.get("in") == "stdin":
        return _Data(path, len(header) + len(end), form)
    if os.path.isfile(keys.get("in", "")):
        return _Data(keys["in"], 0, form)
    return _Data(path, 0, "")


def remove(path: str) -> None:
    """Removes a file and the binary named after it. A header may also point at another's binary."""
    with contextlib.suppress(FileNotFoundError):
        binary = _locate(path).path
        os.unlink(path)
        if binary.endswith(os.path.basename(path) + "@"):
            os.unlink(binary)


def _samples(stream: BinaryIO, code: str, swapped: bool) -> "array.array[float]":
    samples: "array.array[float]" = array.array(code)
    chunk = stream.read(_CHUNK)
    samples.frombytes(chunk[: len(chunk) - len(chunk) % samples.itemsize])
    if swapped:
        samples.byteswap()
    return samples


def largest_change(before_path: str, after_path: str) -> Optional[float]:
    """The largest change in a sample, as a share of the largest sample before.

    None if the files differ in a way that no number expresses: in size, in form, or by a NaN.
    """
    before, after = _locate(before_path), _locate(after_path)
    sizes = {os.path.getsize(data.path) - data.offset for data in (before, after)}
    if before.form != after.form or len(sizes) > 1:
        return None
    order, _, kind = before.form.partition("_")
    code = _TYPES.get(kind, "B") if order in ("native", "xdr") else "B"
    swapped = order == "xdr" and sys.byteorder == "little"
    change = peak = 0.0
    with open(before.path, "rb") as first, open(after.path, "rb") as second:
        first.seek(before.offset)
        second.seek(after.offset)
        while True:
            old, new = _samples(first, code, swapped), _samples(second, code, swapped)
            if not old:
                break
            peak = max(peak, max((abs(a) for a in old if math.isfinite(a)), default=0))
            if old.tobytes() == new.tobytes():
                continue
            # A NaN alone is unequal to itself.
            steps = [abs(a - b) for a, b in zip(old, new) if a != b and (a == a or b == b)]
            if code == "B" or not all(map(math.isfinite, steps)):
                return None
            change = max(change, max(steps, default=0))
    return change / peak if peak else None if change else 0.0
