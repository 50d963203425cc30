"""One way to run a program, and the ones that the user asks to have tried."""

import re
import shlex
from typing import Dict, List, NamedTuple, Optional, Tuple

from ..base import invocation, shell
from ..base.invocation import Stop
from ..fast.sharing import THREADS

# They let the compiler round differently, even where one input comes out the same.
FUSED = "-ffp-contract=fast"
COMPLEX = "-fcx-limited-range"
FAST_MATH = "-ffast-math"


class Setting(NamedTuple):
    flags: Optional[str] = None  # None for the program as it is
    compiler: str = ""
    trained: bool = False  # with profile-guided optimisation
    threads: Optional[int] = None
    environment: Tuple[Tuple[str, str], ...] = ()

    def with_flags(self, flags: str) -> "Setting":
        return self._replace(flags=f"{self.flags or ''} {flags}".strip())

    def with_variables(self, variables: Dict[str, str]) -> "Setting":
        merged = {**dict(self.environment), **variables}
        return self._replace(environment=tuple(sorted(merged.items())))

    def plus(self, other: "Setting") -> "Setting":
        built = self if other.flags is None else self.with_flags(other.flags)
        built = built._replace(compiler=other.compiler or self.compiler)
        return built.with_variables(dict(other.environment))

    def variables(self) -> Dict[str, str]:
        return {**dict(self.environment), **({THREADS: str(self.threads)} if self.threads else {})}

    def may_round_differently(self) -> bool:
        return bool({FUSED, COMPLEX, FAST_MATH} & set((self.flags or "").split()))

    def names_a_processor(self) -> bool:
        return bool(re.search(r"(^|\s)-(m|a?x|tp)", self.flags or ""))

    def shown_flags(self) -> Optional[str]:
        if self.flags is None:
            return None
        words = [
            f"CC={self.compiler}" * bool(self.compiler),
            self.flags,
            "-fprofile-use" * self.trained,
        ]
        return " ".join(filter(None, words))

    def __str__(self) -> str:
        variables = [f"{name}={shlex.quote(value)}" for name, value in self.variables().items()]
        built = [] if self.flags is None else [self.shown_flags() or "its own flags"]
        return " ".join(variables + built) or "no change"


def _parse(text: str) -> Setting:
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise Stop(f"try={text} is not understood: {str(error).lower()}") from None
    variables = {}
    while words and re.match(r"[A-Za-z_]\w*=", words[0]):
        name, _, value = words.pop(0).partition("=")
        variables[name] = value
    compilers = [variables.pop(name) for name in ("CC", "CXX", "FC") if name in variables]
    if (
        len(compilers) > 1
        or (words and words[0][:1] != "-")
        or not (words or variables or compilers)
    ):
        raise Stop(
            f"try={text} is not understood; give flags, after any variables and one compiler,"
            " as in try='CC=clang -O3 -DSSE'"
        )
    flags = shell.join(words) if words or compilers else None
    return Setting(flags, "".join(compilers)).with_variables(variables)


def asked() -> List[Setting]:
    return [_parse(text) for text in invocation.values("try")]
