#include "support/text.h"
#include "formats/csv_number.h"
#include "formats/readers.h"
#include "support/unicode.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace approxcc {
namespace {

using llvm::StringRef;

/// Latin-1 passes too, where it is mostly ASCII.
bool looksLikeText(StringRef bytes) {
  const auto isControl = [](unsigned char byte) { return byte < '\a' || (byte > '\r' && byte < '\x1a'); };
  if (llvm::any_of(bytes, isControl)) return false;
  const auto foreign = llvm::count_if(bytes, [](char byte) { return !llvm::isASCII(byte); });
  return 8 * static_cast<std::size_t>(foreign) < bytes.size() || llvm::json::isUTF8(bytes);
}

/// Without a terminal's colours, byte order marks and typographic signs, and with `\n` after each line.
std::string plain(StringRef rest) {
  std::string result;
  result.reserve(rest.size());
  while (!rest.empty()) {
    const StringRef ordinary = rest.take_while([](char next) { return next >= ' ' && llvm::isASCII(next); });
    if (!ordinary.empty()) {
      result += ordinary;
      rest = rest.drop_front(ordinary.size());
    } else if (rest.consume_front("\x1b[")) {
      rest = rest.drop_until(llvm::isAlpha).substr(1);
    } else if (rest.consume_front("\r\n") || rest.consume_front("\r")) {
      result += '\n';
    } else if (rest.consume_front("\xe2\x88\x92")) {
      result += '-';
    } else if (!rest.consume_front(kUtf8Mark)) {
      result += rest.front();
      rest = rest.drop_front();
    }
  }
  return result;
}

/// `9` stands for any digit.
bool startsLike(StringRef characters, StringRef pattern) {
  const auto matches = [](char wanted, char found) {
    return wanted == '9' ? llvm::isDigit(found) : wanted == found;
  };
  return characters.size() >= pattern.size() &&
         std::equal(pattern.begin(), pattern.end(), characters.begin(), matches);
}

/// The length of a date, a time of day, an address, a hash or a path at the start of `rest`, or 0.
std::size_t identifierLength(StringRef rest, char before) {
  if (rest.size() > 1 && rest[0] == '/' && llvm::isAlpha(rest[1]) && StringRef(" \t='\"").contains(before))
    return rest.take_until([](char next) { return StringRef(" \t,;'\"").contains(next); }).size();
  if (!llvm::isHexDigit(rest.front())) return 0;
  for (const StringRef pattern : {"9999-99-99", "9999/99/99", "99/99/9999", "99:99:99", "9:99:99"})
    if (startsLike(rest, pattern)) return rest.take_front(rest.find_first_not_of("0123456789-/:.+TZ")).size();

  const StringRef word = rest.take_while(isWordCharacter);
  const bool goesOn = rest.drop_front(word.size()).starts_with(".") || word.contains('p');
  if (word.starts_with("0x")) return goesOn ? 0 : word.size();
  if (word.size() < 8 || !llvm::all_of(word, llvm::isHexDigit)) return 0;
  constexpr std::size_t kUuidLength = 36;
  if (rest.size() >= kUuidLength && rest[8] == '-' && rest[13] == '-' && rest[18] == '-' && rest[23] == '-')
    return kUuidLength;
  return word.find_first_of("abcdfABCDF") == StringRef::npos ? 0 : word.size();
}

/// `true` is a value in `true false`, but not in `true price`.
bool startsWithNamedValue(StringRef rest) {
  const auto isTruth = [](StringRef word) {
    return word.equals_insensitive("true") || word.equals_insensitive("false");
  };
  const StringRef word = rest.take_while(isWordCharacter);
  const StringRef next = rest.drop_front(word.size()).ltrim(' ').take_while(llvm::isAlpha);
  if (isTruth(word)) return next.empty() || isTruth(next);
  return word.equals_insensitive("nan") || word.equals_insensitive("inf") ||
         word.equals_insensitive("infinity");
}

/// The length of what may be a number at the start of `rest`, or 0. `marks` may stand between its digits.
std::size_t numberLength(StringRef whole, StringRef marks) {
  StringRef rest = whole;
  if (!rest.consume_front("-")) rest.consume_front("+");
  const auto taken = [&] { return whole.size() - rest.size(); };
  if (!rest.empty() && llvm::isAlpha(rest.front()))
    return startsWithNamedValue(rest) ? taken() + rest.take_while(llvm::isAlpha).size() : 0;
  if (!startsLike(rest, "9") && !startsLike(rest, ".9")) return 0;
  const bool isHexadecimal = rest.consume_front("0x");
  const auto isDigit = isHexadecimal ? llvm::isHexDigit : llvm::isDigit;
  rest = rest.drop_while(isDigit);
  while (rest.size() > 1 && marks.contains(rest[0]) && isDigit(rest[1]))
    rest = rest.drop_front().drop_while(isDigit);

  StringRef exponent = rest;
  exponent.consume_front("."); // As NumPy prints 1.e-05.
  if (exponent.empty() || !StringRef(isHexadecimal ? "p" : "eEdD").contains(exponent.front())) return taken();
  exponent = exponent.drop_front();
  if (!exponent.consume_front("-")) exponent.consume_front("+");
  if (startsLike(exponent, "9")) rest = exponent.drop_while(llvm::isDigit);
  return taken();
}

/// Whether commas between digits belong to numbers, as in `0,25;1,5`. Otherwise they separate them.
bool hasCommasInNumbers(StringRef contents) {
  constexpr std::size_t kEnough = 1 << 16;
  contents = contents.take_front(kEnough);
  bool hasEvidence = false;
  for (std::size_t i = 0; i < contents.size();) {
    const StringRef token = contents.substr(i, numberLength(contents.substr(i), ".,"));
    const char before = i == 0 ? '\n' : contents[i - 1];
    i += std::max<std::size_t>(token.size(), 1);
    if (!token.contains(',') || i >= kEnough) continue;
    if (!parseNumber(token) || before == '(' || before == '[') return false;
    const char after = i < contents.size() ? contents[i] : '\n';
    const bool isCell = StringRef(";\t").contains(before) || StringRef(";\t").contains(after) ||
                        (before == '"' && after == '"');
    const bool isPadded =
        startsLike(token.substr(token.find(',')), ",09"); // No column starts with 0 and a digit.
    hasEvidence = hasEvidence || isCell || isPadded;
  }
  return hasEvidence;
}

class TextReader {
public:
  explicit TextReader(StringRef contents) : marks(hasCommasInNumbers(contents) ? ".," : ".") {
    for (std::size_t number = 1; !contents.empty(); ++number) {
      const auto [line, rest] = contents.split('\n');
      if (!line.trim().empty()) readLine(line.trim(), number);
      contents = rest;
    }
    // `1,234` is a thousand and more in a text whose decimal mark is the point, and the other way round.
    for (const auto& [index, mark] : doubtful)
      if (mark == DecimalMark::Comma ? hasPoint && !hasComma : hasComma && !hasPoint)
        output.values[index] = std::round(1000 * output.values[index]);
  }

  ProgramOutput output;

private:
  void readLine(StringRef line, std::size_t number) {
    constexpr std::size_t kMostKept = 4096;
    std::string& words =
        output.lines.emplace_back(number, output.values.size(), "", line.take_front(kMostKept).str()).words;
    for (char before = ' '; !line.empty();) {
      std::size_t length = identifierLength(line, before);
      // A sign right after a word is a hyphen, but after a number it starts the next one.
      const bool followsWord = !words.empty() && isWordCharacter(words.back());
      words += line.take_front(length);
      if (length == 0 && !followsWord) length = takeNumber(line, words);
      if (length == 0) {
        length = std::max<std::size_t>(line.take_while(isWordCharacter).size(), 1);
        if (line.front() != ' ' || before != ' ') words += line.take_front(length);
      }
      before = line[length - 1];
      line = line.drop_front(length);
    }
    applyMarkedSigns(output.lines.back());
  }

  /// Parentheses may mean something else, but no metric changes when both runs' values are negated.
  void applyMarkedSigns(const TextLine& line) {
    const StringRef words = line.words;
    std::size_t index = line.firstValue;
    for (std::size_t at = words.find(kValueMark); at != StringRef::npos && index < output.values.size();
         at = words.find(kValueMark, at + 1), ++index)
      if (isMarkedNegative(words.take_front(at), words.drop_front(at + 1))) output.values[index] *= -1;
  }

  /// A cell that is plainly one number may group its thousands: `"1,234.5"`, `;1 234,5;`.
  [[nodiscard]] StringRef groupedCell(StringRef line, const std::string& words) const {
    constexpr std::size_t kLongest = 40;
    const char before = words.empty() ? ';' : words.back();
    if (before != '"' && (marks == "." || (before != ';' && before != '\t'))) return {};
    const StringRef cell =
        line.take_front(std::min(line.take_front(kLongest).find_first_of("\";\t"), kLongest));
    return cell.contains(',') && (marks != "." || cell.contains('.')) && parseNumber(cell) ? cell
                                                                                           : StringRef();
  }

  std::size_t takeNumber(StringRef line, std::string& words) {
    StringRef token = line.take_front(numberLength(line, marks));
    if (token.empty()) return 0;
    if (const StringRef cell = groupedCell(line, words); !cell.empty()) token = cell;
    const std::optional<CellNumber> number = parseNumber(token);
    // Versions and network addresses are words.
    if (!number || (marks == "." && token.count('.') > 1)) {
      words += token;
      return token.size();
    }
    if (number->markMayGroupThousands && marks != ".")
      doubtful.emplace_back(output.values.size(), number->mark);
    else if (number->mark != DecimalMark::None)
      (number->mark == DecimalMark::Point ? hasPoint : hasComma) = true;
    output.values.push_back(number->value);
    valueCount({{output.values.size()}});
    words += kValueMark;
    return token.size();
  }

  StringRef marks;
  bool hasPoint = false;
  bool hasComma = false;
  std::vector<std::pair<std::size_t, DecimalMark>> doubtful;
};

} // namespace

bool isMarkedNegative(StringRef before, StringRef after) {
  // The dollar, euro, pound and yen.
  constexpr std::array<StringRef, 4> kCurrencies = {"$", "\xe2\x82\xac", "\xc2\xa3", "\xc2\xa5"};
  const bool hasCurrency =
      llvm::any_of(kCurrencies, [&](StringRef sign) { return before.consume_back(sign); });
  if (hasCurrency && before.ends_with("-")) return true;
  after.consume_front("%");
  // `x(3)` is an index or a call.
  if (before.consume_back("(") && after.starts_with(")"))
    return before.empty() || !isWordCharacter(before.back());
  return after.consume_front("-") && (after.empty() || StringRef(" \t,;|\"").contains(after.front()));
}

std::optional<ProgramOutput> parseText(StringRef bytes) {
  std::string decoded;
  if (hasUtf16Mark(bytes)) bytes = decoded = fromUtf16(bytes);
  if (!looksLikeText(bytes)) return std::nullopt;
  return TextReader(plain(bytes)).output;
}

} // namespace approxcc
