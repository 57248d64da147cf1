"""Run with `lit-22 test/lit`. Pass `-D build=DIR` for a build tree other than build/."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import lit.formats

CHECKOUT = Path(__file__).resolve().parents[2]
BUILD = Path(lit_config.params.get("build", CHECKOUT / "build")).resolve()
ENVIRONMENT = CHECKOUT / ".venv"

config.name = "approxcc"
config.suffixes = [".cu", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(Path(__file__).parent)
config.test_exec_root = str(BUILD / "test" / "lit")
# Each test starts with an empty store of its own, so nothing is written to the checkout.
config.test_format = lit.formats.ShTest(
    execute_external=True,
    preamble_commands=["rm -rf %t.store", "export APPROXCC_STORE=%t.store"],
)

directories = [
    BUILD / "bin",
    ENVIRONMENT / "bin",
    *os.environ["PATH"].split(os.pathsep),
    Path(os.environ.get("CUDA_HOME", "/usr/local/cuda")) / "bin",
    *ENVIRONMENT.glob("lib/python3*/site-packages/nvidia/cu13/bin"),
]
search_path = os.pathsep.join(map(str, directories))
llvm_tools = "/usr/lib/llvm-22/bin"
config.environment["PATH"] = os.pathsep.join([search_path, llvm_tools])
config.environment["HOME"] = config.test_exec_root
# commands/techniques.test lifts this.
config.environment["APPROXCC_TECHNIQUE"] = "network"
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"
config.environment["GLIBC_TUNABLES"] = os.environ.get("GLIBC_TUNABLES", "")
config.environment["CPLUS_INCLUDE_PATH"] = str(CHECKOUT / "test" / "lean_headers")
# NVIDIA's PyPI packages keep their libraries where nvcc does not look.
config.environment["LIBRARY_PATH"] = os.pathsep.join(
    map(str, ENVIRONMENT.glob("lib/python3*/site-packages/nvidia/cu13/lib"))
)

if nvcc := shutil.which("nvcc", path=search_path):
    probe = [nvcc, "-x", "c++", "-E", "-include", "cublas_v2.h", os.devnull]
    if subprocess.run(probe, capture_output=True, check=False).returncode == 0:
        config.available_features.add("cublas")

# A tool may be written bare, as PATH finds it, or as %tool, which is its full path.
for tool in ["approxcc", "nvcc", "cuobjdump", "python", "FileCheck", "not", "split-file"]:
    found = shutil.which(tool, path=config.environment["PATH"])
    config.substitutions.append((f"%{tool}\\b", shlex.quote(found or tool)))
config.substitutions.append(("%checkout", shlex.quote(str(CHECKOUT))))
