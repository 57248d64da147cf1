#pragma once

#include "support/files.h"

/// Where approxcc's own files are. A build tree, an install prefix and a wheel share one layout.
namespace approxcc::installation {

Path executable();
/// The include directory that holds `approxcc/`, the headers of runtime/.
Path runtimeHeaders();
Path templates();
Path clangResources();
/// The directory to put on Python's path for `approxcc_trainer` to be importable.
Path trainer();
/// The interpreter for the trainer: APPROXCC_PYTHON, else that of the environment approxcc is installed in (for a
/// build tree, the checkout's .venv), else `python3`.
Path python();
const char* version();

} // namespace approxcc::installation
