"""RSF files: finding their data, removing one, and comparing two."""

import array
import contextlib
import math
import os
import re
import sys
from typing import BinaryIO, List, NamedTuple, Optional

_END_OF_HEADER = b"\x0c\x0c\x04"
_HEADER_LIMIT = 1 << 22
_LARGEST_OTHER_HEADER = 1 << 16
_CHUNK = 1 << 20
_TYPES = {"float": "f", "complex": "f", "double": "d", "int": "i", "short": "h", "long": "q"}


class Data(NamedTuple):
    path: str
    offset: int
    form: str  # data_format


def locate(path: str, folder: str = ".") -> Data:
    """Where a file's samples are, for a program that runs in `folder`. A file that is not RSF is
    all data, of no known form."""
    with open(path, "rb") as stream:
        header, end, _ = stream.read(_HEADER_LIMIT).partition(_END_OF_HEADER)
    pairs = re.findall(rb'(?<!\S)(in|data_format)=(?:"([^"]*)"|(\S+))', header)
    keys = {key.decode(): os.fsdecode(quoted or bare) for key, quoted, bare in pairs}
    form = keys.get("data_format", "native_float")
    if end and keys.get("in") == "stdin":
        return Data(path, len(header) + len(end), form)
    binary = os.path.join(folder, keys.get("in", ""))
    if "\0" not in binary and os.path.isfile(binary):
        return Data(os.path.normpath(binary), 0, form)
    return Data(path, 0, "")


def binary_of(path: str, folder: str = ".") -> Optional[str]:
    """The separate binary of an RSF header. A script may say `in=` too, and has none."""
    if not os.path.isfile(path):
        return None
    is_header = path.endswith((".rsf", ".hh", ".H"))
    if not is_header and os.path.getsize(path) > _LARGEST_OTHER_HEADER:
        return None
    binary = locate(path, folder).path
    named_for_it = os.path.basename(binary) == os.path.basename(path) + "@"
    return binary if (is_header or named_for_it) and not os.path.samefile(binary, path) else None


def remove(path: str, since: float, inputs: List[str]) -> None:
    """Removes a file that a command made, and its binary if the command wrote that too.

    A header starts with a copy of its input's, so one that was cut short names the input's binary.
    """
    binary = binary_of(path)
    with contextlib.suppress(FileNotFoundError):
        os.unlink(path)
    if binary and os.path.basename(binary) == os.path.basename(path) + "@":
        read = filter(None, map(binary_of, inputs))
        is_new = os.path.getmtime(binary) >= int(since) - 1
        if is_new and not any(os.path.samefile(binary, each) for each in read):
            os.unlink(binary)


def _samples(stream: BinaryIO, code: str, swapped: bool) -> "array.array[float]":
    samples: "array.array[float]" = array.array(code)
    chunk = stream.read(_CHUNK)
    samples.frombytes(chunk[: len(chunk) - len(chunk) % samples.itemsize])
    if swapped:
        samples.byteswap()
    return samples


def largest_change(before: Data, after: Data) -> Optional[float]:
    """The largest change in a sample, as a share of the largest sample before.

    None if the files differ in a way that no number expresses: in size, in form, or by a NaN.
    """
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
