"""Usage: EXACT.ptx REWRITTEN.ptx GPU. Fails if a rewritten kernel allows only smaller blocks."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path


def largest_blocks(ptx, gpu):
    """By kernel, in warps."""
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "in.ptx").write_text(ptx)
        debug = ["-g"] if ", debug" in ptx else []
        subprocess.run(["ptxas", f"-arch={gpu}", *debug, "in.ptx", "-o", "out"], cwd=directory, check=True)
        usage = subprocess.check_output(["cuobjdump", "-res-usage", "out"], cwd=directory, text=True)
    kernels = set(re.findall(r"\.entry (\w+)", ptx)) - {"bounded"}
    registers = {name: int(count) for name, count in re.findall(r"Function (\w+):\s+REG:(\d+)", usage)}
    return {name: min(32, 16384 // (256 * -(-registers[name] // 8)) * 4) for name in kernels}


exact_ptx, rewritten_ptx = (Path(name).read_text() for name in sys.argv[1:3])
assert "approxcc network" in rewritten_ptx
exact = largest_blocks(exact_ptx, sys.argv[3])
capped = largest_blocks(rewritten_ptx, sys.argv[3])
uncapped = largest_blocks(re.sub(r"\.maxnreg (?!30)\d+", "", rewritten_ptx), sys.argv[3])
for kernel, warps in exact.items():
    assert capped[kernel] >= warps, f"{kernel} fits {capped[kernel]} warps, and {warps} when exact"
    if uncapped[kernel] < warps:
        print(kernel, "would not fit without its cap")
