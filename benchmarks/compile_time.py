"""Times approxcc beside nvcc on the same files, in turns, with the models already stored."""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

FLAGS = ["-O3", "-arch=sm_90", "-diag-suppress=20199", "-c", "source.cu"]
PRAGMA = "#pragma approx error(2%) range(x, 0, 1) range(y, 0.5, 1)"
FUNCTION = """
__device__ float f{index}(float x, float y) {{
  float sum = {index};
  for (int k = 1; k <= 48; ++k) sum += cosf(3 * x * k / 48) * expf(-y * k / 48);
  return sum;
}}
__global__ void kernel{index}(float* v) {{ v[threadIdx.x] = f{index}(v[threadIdx.x], v[threadIdx.x + 32]); }}
"""
LAUNCH = "void launch(float* v, int blocks) { kernel0<<<blocks, 32>>>(v); }\n"
THRUST = """
#include <thrust/device_vector.h>
#include <thrust/sort.h>
void sort(thrust::device_vector<float>& values) { thrust::sort(values.begin(), values.end()); }
"""


def functions(count: int, pragma: str) -> str:
    return "".join(pragma + FUNCTION.format(index=index) for index in range(count))


SOURCES = {
    "small, unannotated": functions(1, ""),
    "Thrust, unannotated": THRUST + functions(1, ""),
    "small, 1 region": functions(1, PRAGMA),
    "small, 1 deferred": functions(1, PRAGMA) + LAUNCH,
    "small, 10 regions": functions(10, PRAGMA),
    "Thrust, 1 region": THRUST + functions(1, PRAGMA),
}


def seconds(command: list[str], directory: Path) -> float:
    environment = {**os.environ, "APPROXCC_STORE": str(directory / "store"), "APPROXCC_FORCE": "1"}
    start = time.perf_counter()
    subprocess.run(command, cwd=directory, env=environment, check=True)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--approxcc", default=str(Path(__file__).resolve().parents[1] / "build/bin/approxcc"))
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    # A strict compile fails where a region would stay exact for want of a model.
    commands = (["nvcc", *FLAGS], [options.approxcc, "--approx-strict", *FLAGS])

    print(f"{'median seconds':22}{'nvcc':>8}{'approxcc':>10}{'ratio':>8}")
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        for title, source in SOURCES.items():
            (directory / "source.cu").write_text(source)
            seconds([options.approxcc, *FLAGS], directory)
            rounds = [[seconds(command, directory) for command in commands] for _ in range(options.repeats)]
            exact, approximate = (statistics.median(times) for times in zip(*rounds, strict=True))
            print(f"{title:22}{exact:8.2f}{approximate:10.2f}{approximate / exact:8.2f}", flush=True)


if __name__ == "__main__":
    main()
