#include "support/installation.h"

#include "support/process.h"

namespace approxcc::installation {
namespace {

Path prefix() { return executable().parent_path().parent_path(); }

Path data() { return prefix() / "share" / "approxcc"; }

} // namespace

Path executable() {
  static const Path path = std::filesystem::read_symlink("/proc/self/exe");
  return path;
}

Path runtimeHeaders() { return data() / "include"; }

Path templates() { return data() / "templates"; }

Path clangResources() { return data() / "clang"; }

Path trainer() { return data() / "trainer"; }

Path python() {
  if (auto chosen = environmentVariable("APPROXCC_PYTHON")) return *chosen;
  for (const Path& environment : {prefix(), data() / "environment"}) {
    std::error_code error;
    // The interpreter itself is a link out of its virtual environment, and must stay unresolved.
    Path interpreter = std::filesystem::canonical(environment, error) / "bin" / "python3";
    if (!error && std::filesystem::exists(interpreter, error)) return interpreter;
  }
  return "python3";
}

const char* version() { return APPROXCC_VERSION; }

} // namespace approxcc::installation
