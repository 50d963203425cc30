"""RSF files: finding their data, removing one, and comparing two."""

import array
import contextlib
import math
import operator
import os
import re
import sys
from typing import Dict, Iterator, List, NamedTuple, Optional

_END_OF_HEADER = b"\x0c\x0c\x04"
_HEADER_LIMIT = 1 << 22
_LARGEST_OTHER_HEADER = 1 << 16
_CHUNK = 1 << 20
_TYPES = {"float": "f", "complex": "f", "double": "d", "int": "i", "short": "h", "long": "q"}
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?")
# The change where numbers are equal and their bits are not, as with 0 and -0.
BITS_ONLY = sys.float_info.min


class Data(NamedTuple):
    path: str
    offset: int
    form: str  # data_format
    numbers: Dict[str, float]  # those of the header, such as n1 and d1


def locate(path: str, folder: str = ".") -> Data:
    """Where a file's samples are, for a program that runs in `folder`. A file that is not RSF is
    all data, of no known form."""
    with open(path, "rb") as stream:
        header, end, _ = stream.read(_HEADER_LIMIT).partition(_END_OF_HEADER)
    pairs = re.findall(rb'(?<!\S)(\w+)=(?:"([^"]*)"|(\S+))', header)
    keys = {key.decode(): os.fsdecode(quoted or bare) for key, quoted, bare in pairs}
    form = keys.get("data_format", "native_float")
    numbers = {key: float(value) for key, value in keys.items() if _NUMBER.fullmatch(value)}
    if end and keys.get("in") == "stdin":
        return Data(path, len(header) + len(end), form, numbers)
    binary = os.path.join(folder, keys.get("in", ""))
    if "\0" not in binary and os.path.isfile(binary):
        return Data(os.path.normpath(binary), 0, form, numbers)
    return Data(path, 0, "", {})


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


def chunks(data: Data) -> Iterator[bytes]:
    with open(data.path, "rb") as stream:
        stream.seek(data.offset)
        yield from iter(lambda: stream.read(_CHUNK), b"")


def _samples(chunk: bytes, code: str, swapped: bool) -> "array.array[float]":
    samples: "array.array[float]" = array.array(code)
    samples.frombytes(chunk[: len(chunk) - len(chunk) % samples.itemsize])
    if swapped:
        samples.byteswap()
    return samples


def _change_in_samples(before: Data, after: Data) -> Optional[float]:
    if all(map(operator.eq, chunks(before), chunks(after))):
        return 0.0
    order, _, kind = before.form.partition("_")
    if order not in ("native", "xdr") or kind not in _TYPES:
        return None
    swapped = order == "xdr" and sys.byteorder == "little"
    change = peak = 0.0
    for pair in zip(chunks(before), chunks(after)):
        old, new = (_samples(chunk, _TYPES[kind], swapped) for chunk in pair)
        if not math.isfinite(sum(old) + sum(new)):
            odd = [(a, b) for a, b in zip(old, new) if not math.isfinite(a - b)]
            if any(repr(a) != repr(b) for a, b in odd):
                return None
            old, new = (array.array("d", filter(math.isfinite, each)) for each in (old, new))
        peak = max(peak, max(old, default=0), -min(old, default=0))
        if pair[0] != pair[1]:
            change = max(change, max(map(abs, map(operator.sub, old, new)), default=0))
    return BITS_ONLY if not change else change / peak if peak else None


def largest_change(before: Data, after: Data) -> Optional[float]:
    """The largest change in a sample, as a share of the largest sample before; or that of a number
    in the header, as a share of itself. It is 0 only for identical data.

    None if the files differ in a way that no number expresses: in size, in form, or by a NaN.
    """
    sizes = {os.path.getsize(data.path) - data.offset for data in (before, after)}
    if before.form != after.form or len(sizes) > 1 or before.numbers.keys() - after.numbers.keys():
        return None
    change = _change_in_samples(before, after)
    pairs = [(old, after.numbers[key]) for key, old in before.numbers.items()]
    steps = [abs(old - new) / max(abs(old), abs(new)) for old, new in pairs if old != new]
    return None if change is None else max([change, *steps])


def largest(changes: List[Optional[float]]) -> Optional[float]:
    """Unknown if any is, or if there is none."""
    known = [change for change in changes if change is not None]
    return max(known) if known and len(known) == len(changes) else None


def describe_change(change: Optional[float]) -> str:
    if change is None:
        return "unknown"
    return "bits only" if change == BITS_ONLY else f"{change:.1e}" if change else "none"
