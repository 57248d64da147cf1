#include "formats/csv_number.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <array>
#include <charconv>
#include <cstdlib>
#include <string>

namespace approxcc {
namespace {

struct Respelling {
  llvm::StringRef from;
  llvm::StringRef to;
};

constexpr std::array<Respelling, 6> kRespellings = {{
    {.from = "\xe2\x88\x92", .to = "-"},   // Minus sign.
    {.from = "\xe2\x88\x9e", .to = "inf"}, // Infinity sign.
    {.from = "\xc2\xa0", .to = " "},       // No-break space.
    {.from = "\xe2\x80\xaf", .to = " "},   // Narrow no-break space.
    {.from = "\xe2\x80\x99", .to = " "},   // Swiss thousands.
    {.from = "'", .to = " "},
}};

std::string respelled(llvm::StringRef cell) {
  if (cell.equals_insensitive("true")) return "1";
  if (cell.equals_insensitive("false")) return "0";
  std::string spelling = cell.lower();
  for (const auto& [from, to] : kRespellings)
    if (spelling.find(from) != std::string::npos) spelling = llvm::join(llvm::split(spelling, from), to);
  return spelling;
}

bool isDigits(llvm::StringRef part) { return llvm::all_of(part, llvm::isDigit); }

/// Whether `whole` is like `12,345,678`.
bool isGrouped(llvm::StringRef whole, char groupMark) {
  const llvm::StringRef first = whole.take_while(llvm::isDigit);
  if (first.empty() || first.size() > 3 || first.front() == '0' || first.size() == whole.size()) return false;
  for (whole = whole.drop_front(first.size()); !whole.empty(); whole = whole.drop_front(4))
    if (whole.size() < 4 || whole.front() != groupMark || !isDigits(whole.substr(1, 3))) return false;
  return true;
}

/// Unlike from_chars, it reads hexadecimal, and rounds what is out of range to infinity or zero.
std::optional<double> parseAsC(const std::string& spelling) {
  char* end = nullptr;
  const double value = std::strtod(spelling.c_str(), &end);
  return spelling.empty() || end != spelling.c_str() + spelling.size() ? std::nullopt : std::optional(value);
}

/// Fortran writes `D` for `E`, and no letter at all before three digits.
std::string exponentAsC(llvm::StringRef exponent) {
  if (exponent.consume_front("d")) return "e" + exponent.str();
  const bool isBare = exponent.size() == 4 && (exponent.front() == '+' || exponent.front() == '-');
  return (isBare ? "e" : "") + exponent.str();
}

std::optional<CellNumber> parseSpelledOut(llvm::StringRef cell) {
  const std::string spelling = respelled(cell);
  llvm::StringRef rest = spelling;
  const std::string sign = rest.consume_front("-") ? "-" : "";
  if (sign.empty()) rest.consume_front("+");
  const llvm::StringRef digits = rest.take_front(rest.find_first_not_of("0123456789., "));
  if (digits.empty() || rest.starts_with("0x")) {
    const std::optional<double> value = parseAsC(spelling);
    return value ? std::optional(CellNumber{.value = *value}) : std::nullopt;
  }

  // A last mark that occurs once is the decimal one. All others must group thousands.
  std::size_t mark = digits.find_last_of(".,");
  if (mark != llvm::StringRef::npos && digits.count(digits[mark]) > 1) mark = llvm::StringRef::npos;
  const bool hasMark = mark != llvm::StringRef::npos;
  std::string whole = digits.take_front(mark).str();
  if (!isDigits(whole) && !isGrouped(whole, ',') && !isGrouped(whole, '.') && !isGrouped(whole, ' '))
    return std::nullopt;
  std::erase_if(whole, [](char character) { return !llvm::isDigit(character); });

  const llvm::StringRef exponent = rest.drop_front(digits.size());
  if (!hasMark && !exponent.empty() && !llvm::isAlpha(exponent.front())) return std::nullopt;
  const std::string fraction = hasMark ? digits.drop_front(mark + 1).str() : "";
  const std::optional<double> value = parseAsC(sign + whole + "." + fraction + exponentAsC(exponent));
  if (!value) return std::nullopt;
  if (!hasMark) return CellNumber{.value = *value};
  return CellNumber{.value = *value,
                    .mark = digits[mark] == ',' ? DecimalMark::Comma : DecimalMark::Point,
                    .markMayGroupThousands = isGrouped(rest, digits[mark])};
}

} // namespace

std::optional<CellNumber> parseNumber(std::string_view cell) {
  CellNumber number;
  const llvm::StringRef spelling = cell;
  const auto [end, error] = std::from_chars(spelling.begin(), spelling.end(), number.value);
  if (error != std::errc() || end != spelling.end()) return parseSpelledOut(cell);
  if (spelling.contains('.')) number.mark = DecimalMark::Point;
  number.markMayGroupThousands = isGrouped(spelling.ltrim('-'), '.');
  return number;
}

} // namespace approxcc
