"""Writing a file that a kill must not leave half written."""

import os


def replace(path: str, text: str) -> None:
    with open(path + ".tmp", "wb") as stream:
        stream.write(os.fsencode(text))
    os.replace(stream.name, path)
