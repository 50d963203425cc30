"""The flops and bytes of single instructions."""

import json
import sys

from support.scons import SITE
from support.tools import run

COSTS = {
    "vfmadd231ps zmm0,zmm1,ZMMWORD PTR [rax+rcx*4]": [32, 64, True],
    "vmulps zmm0,zmm1,DWORD BCST [rax]": [16, 4, True],
    "vfnmsub132sd xmm0,xmm1,QWORD PTR [rip+0x10]": [2, 8, True],
    "divpd xmm0,xmm1": [2, 0, True],
    "fmulp st(1),st": [1, 0, True],
    "add DWORD PTR [rax],0x1": [0, 8, True],
    "cmp DWORD PTR [rax],0x1": [0, 4, True],
    "vgatherdpd ymm0,QWORD PTR [rax+xmm1*8],ymm2": [0, 32, True],
    "lea rax,[rax+0x4]": [0, 0, True],
    "nop DWORD PTR [rax+0x0]": [0, 0, True],
    "vmovups ZMMWORD PTR [rax]{k1},zmm0": [0, 64, False],
}
ASK = """
import json, sys
from sfprof.roofline.instructions import cost
found = [cost("", *text.split(" ", 1)) for text in sys.argv[1:]]
print(json.dumps([[each.flops, each.bytes, each.is_known] for each in found]))
"""


def test_costs():
    """They cover instructions that the processor at hand may lack."""
    done = run(sys.executable, "-c", ASK, *COSTS, env={"PYTHONPATH": str(SITE)})
    assert dict(zip(COSTS, json.loads(done.stdout))) == COSTS
