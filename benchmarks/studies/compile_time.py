"""Times approxcc and nvcc in turns, with the models already stored. It needs no GPU."""

import argparse
import statistics

from harness.options import positive
from harness.tables import print_table
from harness.timing import usage_of
from harness.tools import nvcc
from harness.workspace import Workspace, work_folder

FLAGS = ("-O3", "-arch=sm_90", "-diag-suppress=20199", "-c")
PRAGMA = "#pragma approx metric(l2) error(2%) range(x, 0, 1) range(y, 0.5, 1)"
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


def median_seconds(workspace: Workspace, text: str, repeats: int) -> list[float]:
    """Of nvcc and of approxcc."""
    (workspace.folder / workspace.source).write_text(text)
    workspace.build("source.o")
    # A strict compile fails where a region would stay exact for want of a model.
    commands = ([nvcc(), workspace.source, *FLAGS], workspace.compile_command("--approx-strict"))
    rounds = [[usage_of(command, workspace.folder).seconds for command in commands] for _ in range(repeats)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--repeats", type=positive, default=5, help="compiles of each file (default: 5)")


def run(options: argparse.Namespace) -> list[str]:
    with work_folder() as folder:
        workspace = Workspace(folder, "source.cu", (*FLAGS, "--approx-force"))

        def row(title: str) -> list[str]:
            exact, approximate = median_seconds(workspace, SOURCES[title], options.repeats)
            return [title, f"{exact:.2f}", f"{approximate:.2f}", f"{approximate / exact:.2f}"]

        print_table("Median seconds", ["File", "nvcc", "approxcc", "Ratio"], map(row, SOURCES))
    return []
