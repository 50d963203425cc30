"""The lists of words that the tool shares with the analyzer, from common.h."""

import os
import re
from typing import Dict, List


def _read() -> Dict[str, List[str]]:
    with open(os.path.join(os.path.dirname(__file__), "../common.h")) as stream:
        text = stream.read().replace("\\\n", "")
    definitions = re.findall(r"(?m)^#define (\w+) +(\".*)", text)
    return {name: "".join(re.findall(r'"(.*?)"', value)).split() for name, value in definitions}


WORDS = _read()
