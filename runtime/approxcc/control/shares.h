// The values of APPROXCC_MIX and APPROXCC_AUDIT: `0.5`, `put=0,kepler=1` or `10%,put=0`. Plain C++14.
#ifndef APPROXCC_CONTROL_SHARES_H
#define APPROXCC_CONTROL_SHARES_H

#include <clocale>
#include <cstdlib>
#include <map>
#include <string>

namespace approxcc {
namespace control {

/// Stands for every region.
constexpr const char* kAnyRegion = "*";

/// By the region's name.
using Shares = std::map<std::string, double>;

inline bool isShare(double share) { return share >= 0 && share <= 1; }

inline std::string trimmed(const std::string& words) {
  const std::size_t first = words.find_first_not_of(" \t");
  return first == std::string::npos ? "" : words.substr(first, words.find_last_not_of(" \t") + 1 - first);
}

/// Negative unless it is a number, whose decimal point is a dot in any locale.
inline double parseShare(std::string digits) {
  const bool isPercentage = !digits.empty() && digits.back() == '%';
  if (isPercentage) digits.pop_back();
  if (digits.empty() || digits.find_first_not_of("0123456789.eE+-") != std::string::npos) return -1;
  const std::size_t dot = digits.find('.');
  if (dot != std::string::npos) digits.replace(dot, 1, std::localeconv()->decimal_point);
  char* end = nullptr;
  const double number = std::strtod(digits.c_str(), &end);
  return *end != '\0' ? -1 : number / (isPercentage ? 100 : 1);
}

/// Returns what is wrong with the list, or nothing.
inline std::string parseShares(const std::string& list, Shares& shares) {
  for (std::size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
    end = list.find(',', start);
    const std::string entry = list.substr(start, end - start);
    const std::size_t equals = entry.rfind('=');
    const std::string name = equals == std::string::npos ? kAnyRegion : trimmed(entry.substr(0, equals));
    const std::string digits = trimmed(entry.substr(equals + 1));
    const double share = parseShare(digits);
    if (name.empty()) return "'" + entry + "' names no region";
    if (!isShare(share)) return "'" + digits + "' is not a share from 0 to 1";
    if (!shares.emplace(name, share).second) return "it gives two shares for '" + name + "'";
  }
  return "";
}

} // namespace control
} // namespace approxcc

#endif
