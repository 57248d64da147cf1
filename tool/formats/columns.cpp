#include "formats/columns.h"

#include "support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace approxcc {
namespace {

std::vector<std::string> withoutSpaces(std::vector<std::string> names) {
  for (std::string& name : names) std::erase_if(name, llvm::isSpace);
  return names;
}

std::vector<std::size_t> positionsOf(llvm::StringRef name, const std::vector<std::string>& header,
                                     const std::vector<std::string>& requested) {
  const auto isName = [&](llvm::StringRef other) { return other.equals_insensitive(name); };
  const bool caseMatters = llvm::count_if(requested, isName) > 1 || llvm::is_contained(header, name);
  std::vector<std::size_t> positions;
  for (std::size_t i = 0; i < header.size(); ++i)
    if (caseMatters ? header[i] == name : isName(header[i])) positions.push_back(i);
  return positions;
}

std::string listOf(const std::vector<std::string>& names) {
  constexpr std::size_t kShown = 12;
  const std::string shown =
      llvm::join(llvm::map_range(llvm::ArrayRef(names).take_front(kShown), quotedExcerpt), ", ");
  return names.size() > kShown ? text("{0} and {1} more", shown, names.size() - kShown) : shown;
}

} // namespace

ColumnMatch matchColumns(const std::vector<std::string>& header, const std::vector<std::string>& requested) {
  const std::vector<std::string> found = withoutSpaces(header);
  const std::vector<std::string> wanted = withoutSpaces(requested);
  ColumnMatch match;
  std::vector<std::string> missing;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const std::vector<std::size_t> positions = positionsOf(wanted[i], found, wanted);
    if (positions.empty())
      missing.push_back(requested[i]);
    else
      match.positions.push_back(positions.front());
    if (positions.size() > 1)
      match.problem = text("columns {0} and {1} are both named '{2}', which is ambiguous; rename one",
                           positions[0] + 1, positions[1] + 1, requested[i]);
  }
  if (!missing.empty())
    match.problem = text("missing {0} {1}; the file has {2}", missing.size() == 1 ? "column" : "columns",
                         listOf(missing), listOf(header));
  return match;
}

std::string quotedExcerpt(std::string_view cell) {
  constexpr std::size_t kLongest = 60;
  std::string excerpt(cell.substr(0, kLongest));
  for (char& character : excerpt)
    if (static_cast<unsigned char>(character) < ' ') character = ' ';
  return text("'{0}{1}'", excerpt, cell.size() > kLongest ? "..." : "");
}

} // namespace approxcc
