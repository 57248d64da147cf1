#include "store/program_code.h"

namespace approxcc {

bool mapProgramCode(Members& map, ProgramCode& program, const Path& storeParent) {
  const auto readFile = [&](const json::Value& value, std::pair<std::string, std::string>& file,
                            json::Path path) {
    Members members(value, path);
    return members("path", file.first) && members("hash", file.second);
  };
  return map.ifPresent("program", program, [&](const json::Value& value, ProgramCode& code, json::Path path) {
    Members members(value, path);
    std::vector<std::pair<std::string, std::string>> files;
    if (!members("macros", code.macros) || !members("files", files, arrayOf(readFile))) return false;
    for (const auto& [file, hash] : files) code.files[(storeParent / file).lexically_normal()] = hash;
    return true;
  });
}

void writeProgramCode(json::OStream& stream, const ProgramCode& program, const Path& storeParent) {
  if (program.files.empty()) return;
  stream.attributeObject("program", [&] {
    if (program.macros) writeText(stream, "macros", *program.macros);
    writeObjects(stream, "files", program.files, [&](json::OStream& out, const auto& file) {
      writeText(out, "path", file.first.lexically_proximate(storeParent).string());
      writeText(out, "hash", file.second);
    });
  });
}

} // namespace approxcc
