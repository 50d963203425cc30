"""Which sources went into a linked file, by its symbol table."""

import contextlib
import mmap
import os
import struct
from typing import Set

_ELF64 = b"\x7fELF\x02\x01"
_SHT_SYMTAB = 2
_STT_FILE = 4


def source_names(path: str) -> Set[str]:
    """Without their folders. There are none in a file that is stripped, missing or not ELF."""
    names = set()
    unreadable = contextlib.suppress(OSError, ValueError, IndexError, struct.error)
    with unreadable, open(path, "rb") as stream:
        data = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
        start, size, count = struct.unpack_from("<Q10xHH", data, 0x28)
        sections = [
            struct.unpack_from("<4xI16xQQI", data, start + index * size)
            for index in range(count if data[:6] == _ELF64 else 0)
        ]
        for kind, offset, length, strings in sections:
            table = data[offset : offset + length] if kind == _SHT_SYMTAB else b""
            for name, info in struct.iter_unpack("<IB19x", table):
                if info & 0xF == _STT_FILE:
                    first = sections[strings][1] + name
                    names.add(os.path.basename(os.fsdecode(data[first : data.find(b"\0", first)])))
    return names
