// A command line of the form `COMMAND --name value ...`.
#pragma once

#include "device.h"

#include <cmath>
#include <cstring>
#include <string>

namespace harness {

class Options {
public:
  /// `usage` is printed for `--help`. The options that it lists at the start of a line are the valid ones.
  Options(int argc, char** argv, const char* usage) : words(argv + 1, argv + argc) {
    for (const char* word : words) {
      if (std::strcmp(word, "--help") != 0) continue;
      std::fputs(usage, stdout);
      std::exit(0);
    }
    if (words.empty() || words[0][0] == '-') refuse("the first argument must be a command");
    for (size_t i = 1; i < words.size(); i += 2) {
      const std::string name = words[i];
      if (name.compare(0, 2, "--") != 0 || !std::strstr(usage, ("\n  " + name + " ").c_str()))
        refuse("unknown option " + name);
      if (i + 1 == words.size()) refuse(name + " needs a value");
    }
  }

  [[noreturn]] static void refuse(const std::string& why) {
    std::fprintf(stderr, "error: %s (see --help)\n", why.c_str());
    std::exit(2);
  }

  std::string command() const { return words[0]; }

  const char* text(const char* name, const char* absent = nullptr) const {
    for (size_t i = words.size(); i > 1; i -= 2)
      if (std::strcmp(words[i - 2], name) == 0) return words[i - 1];
    return absent;
  }

  const char* required(const char* name) const {
    if (!text(name)) refuse(command() + " needs " + name);
    return text(name);
  }

  double number(const char* name, double absent, double least, double most) const {
    const char* given = text(name);
    if (!given) return absent;
    char* end;
    const double value = std::strtod(given, &end);
    if (end != given && !*end && value >= least && value <= most) return value;
    char limits[96];
    std::snprintf(limits, sizeof limits, " must be a number from %.10g to %.10g, not ", least, most);
    refuse(name + (limits + std::string(given)));
  }

  int integer(const char* name, int absent, int least, int most) const {
    const double value = number(name, absent, least, most);
    if (value != std::floor(value)) refuse(name + std::string(" must be a whole number"));
    return static_cast<int>(value);
  }

private:
  std::vector<const char*> words;
};

} // namespace harness
