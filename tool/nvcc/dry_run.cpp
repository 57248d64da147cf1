#include "nvcc/dry_run.h"

#include "nvcc/build.h"
#include "nvcc/lexer.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace approxcc::nvcc {
namespace {

using llvm::StringRef;

int architectureIn(const Words& flags) {
  int architecture = 0;
  for (StringRef flag : flags)
    if (flag.consume_front("-D__CUDA_ARCH__=") && !flag.getAsInteger(10, architecture)) break;
  return architecture;
}

/// Under --threads, nvcc ends each step with `> FILE_stdout 2>FILE_stderr`, to print their messages in order.
StringRef withoutRedirections(StringRef line) {
  return line.rtrim().ends_with("_stderr") && line.contains("_stdout 2>") ? line.take_front(line.rfind(" > "))
                                                                          : line;
}

/// Whether a word of the link's command brings in code that is neither the build's, CUDA's nor the system's, or lets
/// other code call the build's.
bool addsOtherCode(StringRef word) {
  if (word.consume_front("-l"))
    return !word.starts_with("cu") && !word.starts_with("nv") &&
           !llvm::is_contained({"rt", "pthread", "dl", "m", "gomp", "stdc++"}, word);
  const bool isLinked = word.ends_with(".o") || word.ends_with(".a") || word.contains(".so");
  return word == "-shared" || (isLinked && !word.contains("tmpxft_"));
}

class Reader {
public:
  explicit Reader(Build& build) : build(build) {}

  void read(StringRef line) {
    const auto [name, value] = line.split('=');
    if (name.size() < line.size() && llvm::all_of(name, isWordCharacter)) {
      if (name == "PATH" && !build.variables.contains("_HERE_")) build.prefersOwnDirectory = true;
      // These are the user's own, such as NVCC_APPEND_FLAGS, echoed inside quotes that are no part of them.
      if (!name.starts_with("NVCC_")) build.variables[name.str()] = value.str();
    } else if (line.consume_front("-- Filter Dependencies --")) {
      line.consume_front(" > ");
      build.dependencyFiles.push_back({latestSource, line.str()});
    } else if (const Words words = splitWords(line); words.size() >= 2) {
      readCommand(line, words);
    }
  }

private:
  void readCommand(StringRef line, const Words& words) {
    const Path program = Path(words.front()).filename();
    if (program == "cudafe++")
      readFrontEnd(words, "host");
    else if (program == "cicc")
      readFrontEnd(words, valueOf(words, "-arch"));
    else if (program == "ptxas")
      readAssembler(words);
    else if (hasWord(words, "-D__NVCC__"))
      readHostCompiler(line, words);

    if (hasWord(words, "-Wl,--start-group")) build.linksOnlyItsSources = llvm::none_of(words, addsOtherCode);
    if (words[1] == "cr" && words.size() > 2) addOutput(words[2]);
    addOutput(valueOf(words, "-o"));
    for (StringRef word : words)
      if (word.consume_front("--create=")) addOutput(word.str());
  }

  /// The line reads `COMPILER FLAGS... SOURCE [-o OUTPUT]`.
  void readHostCompiler(StringRef line, Words words) {
    std::string output;
    if (words.size() > 3 && words[words.size() - 2] == "-o") {
      output = words.back();
      words.resize(words.size() - 2);
      line = line.take_front(line.rfind(" -o \""));
    }
    if (words.back().ends_with("link.stub")) return;
    build.hostCompiler = words.front();
    latestSource = words.back();
    Words flags(words.begin() + 1, words.end() - 1);

    const bool preprocesses = hasWord(flags, "-E");
    if (!preprocesses || !hasWord(flags, "-D__CUDACC__")) {
      build.hostSources.push_back({latestSource, std::move(flags)});
      return;
    }
    if (!output.ends_with(".cpp1.ii") && !output.ends_with(".cpp4.ii"))
      build.preprocessedFiles.push_back({latestSource, output});
    passOfFile[output] = build.passes.size();
    build.passes.push_back({.source = latestSource,
                            .architecture = architectureIn(flags),
                            .preprocessorFlags = flags,
                            .preprocessorCommand = line.str()});
  }

  void readFrontEnd(const Words& words, const std::string& target) {
    const auto input =
        llvm::find_if(words, [&](const std::string& word) { return passOfFile.contains(word); });
    if (input == words.end()) return;
    const std::size_t pass = passOfFile.at(*input);
    build.passes[pass].target = target;
    if (const std::string ptx = valueOf(words, "-o"); !ptx.empty()) passOfFile[ptx] = pass;
  }

  /// The line reads `ptxas OPTIONS... INPUT -o OUTPUT`.
  void readAssembler(const Words& words) {
    if (words.size() < 4) return;
    const auto input = words.end() - 3;
    if (const auto pass = passOfFile.find(*input); pass != passOfFile.end())
      build.passes[pass->second].assemblerOptions.emplace_back(words.begin() + 1, input);
  }

  void addOutput(const std::string& file) {
    if (!file.empty() && !Path(file).filename().string().starts_with("tmpxft_"))
      build.outputs.push_back(file);
  }

  Build& build;
  std::string latestSource;
  /// The pass that an intermediate file belongs to.
  std::map<std::string, std::size_t> passOfFile;
};

} // namespace

void readDryRun(std::string_view printed, Build& build) {
  Reader reader(build);
  for (StringRef line : llvm::split(printed, '\n')) {
    if (!line.consume_front("#$ ")) continue;
    reader.read(withoutRedirections(line));
    constexpr std::size_t kProcessDigits = 8;
    for (StringRef rest = line; !rest.empty(); rest = rest.split("tmpxft_").second.substr(kProcessDigits))
      build.steps += rest.split("tmpxft_").first;
  }
  // TOP is unset in toolkits whose nvcc.profile a distribution wrote.
  const auto top = build.variables.find("TOP");
  const Path root = top != build.variables.end() ? Path(top->second) : Path(build.variables["_HERE_"]) / "..";
  build.toolkitRoot = (root / "bin").lexically_normal().parent_path();
}

} // namespace approxcc::nvcc
