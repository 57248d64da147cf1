#include "store/program_code.h"

#include "store/members.h"

namespace approxcc {

using namespace members;

ProgramCode readProgramCode(const llvm::json::Object& object, const Path& storeParent) {
  ProgramCode program;
  const llvm::json::Value* member = object.get("program");
  if (member == nullptr) return program;
  const llvm::json::Object& code = asObject(*member, "program");
  if (code.get("macros") != nullptr) program.macros = readText(code, "macros");
  for (const llvm::json::Value& value : readList(code, "files")) {
    const llvm::json::Object& file = asObject(value, "files");
    program.files[(storeParent / readText(file, "path")).lexically_normal()] = readText(file, "hash");
  }
  return program;
}

void writeProgramCode(llvm::json::OStream& stream, const ProgramCode& program, const Path& storeParent) {
  if (program.files.empty()) return;
  stream.attributeObject("program", [&] {
    if (program.macros) writeText(stream, "macros", *program.macros);
    stream.attributeArray("files", [&] {
      for (const auto& [path, hash] : program.files)
        stream.object([&] {
          writeText(stream, "path", path.lexically_proximate(storeParent));
          writeText(stream, "hash", hash);
        });
    });
  });
}

} // namespace approxcc
