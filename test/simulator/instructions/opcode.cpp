// Reads an opcode's words. One that nothing here knows makes the instruction unsupported.
#include "instructions/table.h"
#include "support/failure.h"

#include <algorithm>
#include <charconv>

namespace simulator {
namespace {

using Words = std::vector<std::string_view>;
template <class Value> using Named = std::pair<std::string_view, Value>;

constexpr Named<bool Modes::*> kSwitches[] = {
    {"ftz", &Modes::flushes},      {"sat", &Modes::saturates},     {"satfinite", &Modes::staysFinite},
    {"relu", &Modes::rectifies},   {"NaN", &Modes::keepsNan},      {"xorsign", &Modes::xorsSigns},
    {"trans", &Modes::transposes}, {"col", &Modes::isColumnMajor}, {"aligned", &Modes::isAligned},
    {"cc", &Modes::setsCarry},     {"volatile", &Modes::polls},    {"acquire", &Modes::polls},
    {"relaxed", &Modes::polls}};

constexpr Named<Rounding> kRoundings[] = {{"rn", Rounding::Nearest},
                                          {"rz", Rounding::Zero},
                                          {"rm", Rounding::Down},
                                          {"rp", Rounding::Up},
                                          {"rna", Rounding::NearestAway}};

constexpr Named<std::uint8_t> kRelations[] = {{"eq", Equal},
                                              {"ne", Less | Greater},
                                              {"lt", Less},
                                              {"le", Less | Equal},
                                              {"gt", Greater},
                                              {"ge", Greater | Equal},
                                              {"lo", Less},
                                              {"ls", Less | Equal},
                                              {"hi", Greater},
                                              {"hs", Greater | Equal},
                                              {"num", Less | Equal | Greater},
                                              {"nan", Unordered}};

constexpr Named<std::uint8_t> kTruthTables[] = {{"and", 0b1000}, {"or", 0b1110}, {"xor", 0b0110}};
constexpr Named<std::uint8_t> kVectors[] = {{"v2", 2}, {"v4", 4}, {"v8", 8}, {"x1", 1}, {"x2", 2}, {"x4", 4}};

/// Hints, and orderings that hold anyway when one instruction runs at a time.
constexpr std::string_view kWithoutEffect[] = {
    "approx", "full", "noftz", "abs", "uni", "sync", "row", "nc",      "ca",      "cg", "cs", "lu", "cv",
    "wb",     "wt",   "weak",  "cta", "gpu", "sys",  "gl",  "release", "acq_rel", "sc", "L1", "L2"};

template <class Value, std::size_t kCount>
bool lookUp(const Named<Value> (&table)[kCount], std::string_view word, Value& value) {
  const auto* row = std::ranges::find(table, word, &Named<Value>::first);
  if (row != std::end(table)) value = row->second;
  return row != std::end(table);
}

Words split(std::string_view text) {
  Words words;
  for (std::size_t begin = 0; begin < text.size(); begin += words.back().size() + 1)
    words.push_back(text.substr(begin, text.find('.', begin) - begin));
  return words;
}

/// m16n8k16, or m8n8.
bool readShape(std::string_view word, Modes& modes) {
  const char* place = word.data();
  for (const auto& [letter, size] : {std::pair{'m', &modes.m}, {'n', &modes.n}, {'k', &modes.k}})
    if (place != word.end() && *place == letter) place = std::from_chars(place + 1, word.end(), *size).ptr;
  return place == word.end();
}

bool readWord(std::string_view word, Modes& modes) {
  const std::string_view stem = word.substr(0, word.size() - 1);
  if (const auto type = typeNamed(word); type && modes.typeCount < modes.types.size()) {
    modes.types[modes.typeCount++] = *type;
  } else if (const auto space = spaceNamed(word)) {
    modes.space = *space;
  } else if (bool Modes::* member = nullptr; lookUp(kSwitches, word, member)) {
    modes.*member = true;
  } else if (word.ends_with('i') && lookUp(kRoundings, stem, modes.rounding)) {
    modes.toWhole = true;
  } else if (word.ends_with('u') && lookUp(kRelations, stem, modes.relations)) {
    modes.relations |= Unordered;
  } else {
    return lookUp(kRoundings, word, modes.rounding) || lookUp(kRelations, word, modes.relations) ||
           lookUp(kTruthTables, word, modes.truthTable) || lookUp(kVectors, word, modes.vector) ||
           std::ranges::count(kWithoutEffect, word.substr(0, word.find("::"))) != 0 || readShape(word, modes);
  }
  return true;
}

/// Takes the pattern's words out of `words`, if all are there.
bool matches(std::string_view pattern, Words& words) {
  if (pattern.substr(0, pattern.find('.')) != words[0]) return false;
  Words rest = words;
  for (const std::string_view word : split(pattern)) {
    const auto place = std::ranges::find(rest, word);
    if (place == rest.end()) return false;
    rest.erase(place);
  }
  words = rest;
  return true;
}

const Operation* findOperation(Words& words) {
  const auto type = typeNamed(words.back());
  for (const Operations table :
       {type && type->isFloat() ? floatOperations() : Operations(), integerOperations(), memoryOperations(),
        comparisons(), conversions(), controlOperations(), warpOperations(), tensorOperations(),
        warpgroupOperations()})
    for (const Operation& operation : table)
      if (matches(operation.pattern, words)) return &operation;
  return nullptr;
}

} // namespace

void decodeOpcode(Instruction& instruction) {
  Words words = split(instruction.opcode);
  const Operation* operation = findOperation(words);
  Modes& modes = instruction.modes;
  if (!operation || !std::ranges::all_of(words, [&](std::string_view word) { return readWord(word, modes); }))
    unsupported("instruction", instruction.opcode);
  instruction.run = operation->run;
  instruction.cycles = operation->cycles * (modes.type().isFloat() && modes.type().bits == 64 ? 2 : 1);
  instruction.meeting = operation->meeting;
  instruction.flow = operation->flow;
  modes.polls |= operation->pattern == "atom.cas" || operation->pattern == "atom.exch" ||
                 operation->pattern == "nanosleep";
  modes.isAligned |= operation->pattern.starts_with("bar.");
}

} // namespace simulator
