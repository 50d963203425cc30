"""Packs, read and written as docs/formats.md specifies them."""

import gzip
import struct
from pathlib import Path

MAGIC = b"SFPACK\r\n"


def padded(data):
    return data + bytes(-len(data) % 8)


def read_pack(path):
    data, members = gzip.decompress(Path(path).read_bytes()), {}
    assert data.startswith(MAGIC)
    at = len(MAGIC)
    while at < len(data):
        name_size, size = struct.unpack_from("<QQ", data, at)
        start = at + 16 + name_size
        members[data[at + 16 : start].rstrip(b"\0").decode()] = data[start : start + size]
        at = start + size + -size % 8
    return members


def pack_contents(members):
    parts = [MAGIC]
    for name, data in members.items():
        stored = padded(name.encode() + b"\0")
        parts += [struct.pack("<QQ", len(stored), len(data)), stored, padded(bytes(data))]
    return b"".join(parts)


def write_pack(path, members):
    Path(path).write_bytes(gzip.compress(pack_contents(members)))
