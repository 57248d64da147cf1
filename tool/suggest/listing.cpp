#include "suggest/listing.h"

#include "ir/wording.h"
#include "suggest/ranking.h"
#include "support/text.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

namespace approxcc {
namespace {

constexpr std::size_t kMostFruitless = 5;

/// In the order of CandidateKind.
constexpr std::array<std::string_view, 6> kKindNames = {"function", "lambda",  "loop",
                                                        "block",    "product", "call"};

std::string_view kindOf(const Prospect& prospect) {
  return kKindNames[static_cast<std::size_t>(prospect.kind)];
}

std::string fileOf(const Prospect& prospect) { return displayPath(prospect.lines.file).string(); }

Location shown(const Location& location) {
  return {displayPath(location.file), location.line, location.column};
}

std::string placeOf(const Prospect& prospect) {
  return text("{0}:{1}", fileOf(prospect), prospect.lines.first);
}

std::optional<double> shareOf(const Outlook& outlook, const Prospect& prospect) {
  if (!outlook.seconds || !prospect.isTimed) return std::nullopt;
  return std::min(prospect.load / *outlook.seconds, 1.0);
}

std::string describeGain(double gain) {
  return text(gain < 10 ? "{0:f1}x" : "{0:f0}x", std::stod(withDigits(gain, 2)));
}

std::string headingOf(const Outlook& outlook, const Prospect& prospect, std::size_t rank) {
  const std::optional<double> share = shareOf(outlook, prospect);
  return text("{0}. {1}: {2} '{3}'{4}", rank, placeOf(prospect), kindOf(prospect), prospect.name,
              share ? text(", about {0:P0} of the kernels' time", *share) : "");
}

std::string describeReady(const Prospect& prospect) {
  const Lines& lines = prospect.lines;
  return text("   may get {0} faster, by {1}{2}\n   {3}:\n   {4}\n", describeGain(prospect.gain),
              prospect.technique, prospect.needsTuning ? ", once 'approxcc tune' or 'auto' has timed it" : "",
              lines.needBraces
                  ? text("put lines {0} to {1} in braces, and before them", lines.first, lines.last)
                  : "before that line, add",
              prospect.annotation.pragma());
}

/// A cause that recurs in one file is told once.
std::string describeBlockers(const Prospect& prospect) {
  llvm::MapVector<std::pair<llvm::StringRef, llvm::StringRef>, std::vector<const Diagnostic*>> alike;
  for (const Diagnostic& blocker : prospect.blockers)
    alike[{blocker.location.file, blocker.message}].push_back(&blocker);
  std::string lines;
  for (const auto& blockers : llvm::make_second_range(alike)) {
    const Diagnostic& first = *blockers.front();
    std::set<unsigned> others;
    for (const Diagnostic* other : blockers) others.insert(other->location.line);
    others.erase(first.location.line);
    lines += text(
        "   {0}{1}: {2}\n", describe(shown(first.location)),
        others.empty() ? "" : text(", and line {0:$[, ]}", llvm::make_range(others.begin(), others.end())),
        first.message);
    for (const Note& note : first.notes)
      lines += text("     {0}: {1}\n", describe(shown(note.location)), note.message);
  }
  return lines;
}

/// Whether a smaller region would do.
std::string describeFreePart(const Outlook& outlook, const Prospect& blocked) {
  const Prospect* dearest = nullptr;
  for (const std::size_t index : blocked.inner)
    if (const Prospect& part = outlook.prospects[index];
        part.blockers.empty() && (!dearest || part.load > dearest->load))
      dearest = &part;
  return dearest && !dearest->whyNoGain.empty()
             ? text("   its dearest part that is not blocked is {0} to {1}, and {2}\n", placeOf(*dearest),
                    dearest->lines.last, dearest->whyNoGain)
             : "";
}

std::string whyFruitless(const Prospect& prospect) {
  if (!prospect.whyNoGain.empty()) return prospect.whyNoGain;
  return prospect.isReady() ? "it takes too little of the run" : "no kernel of these files runs it";
}

std::vector<std::size_t> dearestFruitless(const Outlook& outlook, const std::vector<std::size_t>& listed) {
  std::vector<std::size_t> fruitless = fruitlessProspects(outlook, listed);
  fruitless.resize(std::min(fruitless.size(), kMostFruitless));
  return fruitless;
}

void writePlace(json::OStream& stream, const Location& location, const std::string& message) {
  writeText(stream, "file", shown(location).file);
  stream.attribute("line", location.line);
  writeText(stream, "message", message);
}

void writeSuggestion(json::OStream& stream, const Outlook& outlook, const Prospect& prospect) {
  writePlacement(stream, prospect);
  stream.attribute("technique", prospect.isReady() ? json::Value(prospect.technique) : nullptr);
  writeAmount(stream, "gain", prospect.gain);
  writeAmount(stream, "share", shareOf(outlook, prospect));
  writeObjects(stream, "blockers", prospect.blockers, [](json::OStream& out, const Diagnostic& blocker) {
    writePlace(out, blocker.location, blocker.message);
    writeObjects(out, "notes", blocker.notes, [](json::OStream& inner, const Note& note) {
      writePlace(inner, note.location, note.message);
    });
  });
}

} // namespace

std::string whyNothingIsReady(const Outlook& outlook) {
  if (!blockedProspects(outlook, {}).empty()) return "its costly code is blocked as it stands";
  if (const std::vector<std::size_t> dearest = dearestFruitless(outlook, {}); !dearest.empty()) {
    const Prospect& prospect = outlook.prospects[dearest.front()];
    return text("the dearest code without a pragma is '{0}' ({1}), and {2}", prospect.name, placeOf(prospect),
                whyFruitless(prospect));
  }
  if (outlook.pragmas > 0) return "its costly code has pragmas already";
  if (outlook.deviceFunctions == 0)
    return "these files hold no device code of their own; a template counts only in a file that instantiates "
           "it";
  return text("the device code{0} does little arithmetic, so moving data is what takes its time",
              outlook.seconds ? " that the run reaches" : "");
}

std::string onShortLaunches(const Outlook& outlook) {
  if (!outlook.isBoundByLaunches()) return "";
  return text("; its launches take {0:f1} us on average, which is mostly launching, so give each more work",
              *outlook.seconds * 1e6 / static_cast<double>(outlook.launches));
}

std::string listAsText(const Outlook& outlook) {
  const std::vector<std::size_t> ready = readyProspects(outlook);
  std::vector<std::string> paragraphs;
  if (ready.empty())
    paragraphs.push_back(text("Nothing here is worth it: {0}.\n", whyNothingIsReady(outlook)));
  std::size_t rank = 0;
  for (const std::size_t index : ready) {
    const Prospect& prospect = outlook.prospects[index];
    paragraphs.push_back(headingOf(outlook, prospect, ++rank) + "\n" + describeReady(prospect));
  }
  for (const std::size_t index : blockedProspects(outlook, ready)) {
    const Prospect& prospect = outlook.prospects[index];
    paragraphs.push_back(headingOf(outlook, prospect, ++rank) + ", is blocked\n" +
                         describeBlockers(prospect) + describeFreePart(outlook, prospect));
  }
  if (outlook.functionsLeftOut > 0)
    paragraphs.push_back(text("Only the dearest code was analysed, and not that of {0}.\n",
                              countOf(outlook.functionsLeftOut, "more function")));
  if (!ready.empty())
    paragraphs.push_back(
        text("Gains are estimates{0}.\nA pragma also needs its inputs' ranges, or a profile. 'approxcc auto' "
             "makes one, and measures gain and error.\n",
             outlook.seconds ? onShortLaunches(outlook)
                             : ", and the order takes each kernel to run equally often"));
  return llvm::join(paragraphs, "\n");
}

std::string listAsJson(const Outlook& outlook) {
  std::vector<std::size_t> listed = readyProspects(outlook);
  const std::string reason = listed.empty() ? whyNothingIsReady(outlook) : "";
  llvm::append_range(listed, blockedProspects(outlook, listed));
  const auto write = [&](json::OStream& stream) {
    stream.object([&] {
      writeObjects(stream, "suggestions", listed, [&](json::OStream& out, std::size_t index) {
        writeSuggestion(out, outlook, outlook.prospects[index]);
      });
      writeText(stream, "reason", reason);
      writeAmount(stream, "seconds", outlook.seconds);
      stream.attribute("functions_left_out", outlook.functionsLeftOut);
    });
  };
  return printJson(write, 2) + "\n";
}

void writePlacement(json::OStream& stream, const Prospect& prospect) {
  writeText(stream, "name", prospect.name);
  writeText(stream, "kind", kindOf(prospect));
  writeText(stream, "file", fileOf(prospect));
  stream.attribute("line", prospect.lines.first);
  stream.attribute("last_line", prospect.lines.last);
  stream.attribute("needs_braces", prospect.lines.needBraces);
  writeText(stream, "pragma", prospect.annotation.pragma());
}

tuning::LeftExact leftExact(const Prospect& prospect, const std::string& reason) {
  return {prospect.name, text("{0}:{1}", prospect.lines.file.filename().string(), prospect.lines.first),
          reason};
}

std::vector<tuning::LeftExact> untried(const Outlook& outlook, const std::vector<std::size_t>& tried) {
  std::vector<tuning::LeftExact> all;
  std::vector<std::size_t> listed = tried;
  for (const std::size_t index : blockedProspects(outlook, tried)) {
    const Prospect& prospect = outlook.prospects[index];
    const std::size_t more = prospect.blockers.size() - 1;
    all.push_back(leftExact(
        prospect,
        prospect.blockers.front().message +
            (more > 0 ? text(" ('approxcc suggest' lists {0})", countOf(more, "more cause")) : "")));
    listed.push_back(index);
  }
  for (const std::size_t index : dearestFruitless(outlook, listed)) {
    const Prospect& prospect = outlook.prospects[index];
    const bool wasNext = llvm::is_contained(readyProspects(outlook), index);
    all.push_back(
        leftExact(prospect, wasNext ? "the search ended before it was tried" : whyFruitless(prospect)));
  }
  return all;
}

} // namespace approxcc
