#include "nvcc/kernel_edits.h"

#include <gtest/gtest.h>

#include <deque>
#include <random>
#include <regex>

namespace approxcc::nvcc {
namespace {

Landmark kernelAt(unsigned line, unsigned ordinal = 0, unsigned count = 1) {
  return {"k", {"/elsewhere/a.cu", line}, ordinal, count};
}

KernelEdits extension(std::vector<LaunchPlace> launches, const std::string& code = "added;") {
  return {.launcher = "::go", .additions = {{{kernelAt(1)}, code}}, .launches = std::move(launches)};
}

struct Edited {
  /// Without line markers and white space.
  std::vector<std::string> texts;
  std::vector<Diagnostic> remarks;
};

/// The first text is the host's, and each other a device pass's.
Edited edit(std::vector<std::string> texts, const std::vector<std::vector<KernelEdits>>& asked) {
  std::deque<Landmarks> landmarks;
  std::vector<PassText> passes;
  for (std::string& text : texts) {
    text.insert(0, "# 1 \"src/a.cu\"\n");
    passes.push_back({&landmarks.emplace_back(text), passes.empty(),
                      passes.empty() ? std::vector<KernelEdits>() : asked[passes.size() - 1]});
  }
  Edited edited{.remarks = agreeOnKernels(passes)};
  for (std::size_t i = 0; i < texts.size(); ++i)
    edited.texts.push_back(std::regex_replace(makeInsertions(texts[i], {}, kernelReplacements(passes[i])),
                                              std::regex("# \\d.*|\\s"), ""));
  return edited;
}

const std::string kSource = "void k(int n) {{}}\nk<<<1, 2>>>(3);";
const std::string kUnchanged = "voidk(intn){{}}k<<<1,2>>>(3);";

TEST(KernelEdits, GiveDeviceCodeToDevicePassesAlone) {
  const auto edits = [](const std::string& body) {
    return extension({{kernelAt(2)}},
                     "__global__ __launch_bounds__(f(1)) void a() {\n#ifdef __CUDA_ARCH__\n#pragma unroll\n" +
                         body + "\n#endif\n}");
  };
  const Edited edited = edit({kSource, kSource, kSource}, {{edits("x;")}, {edits("y;")}});
  const std::string head =
      "voidk(intn){{}}__attribute__((global))__attribute__((launch_bounds(f(1))))voida(){";
  const std::string tail = "}(::approxcc::configure(1,2),::go(3));";
  EXPECT_EQ(edited.texts,
            (std::vector{head + tail, head + "#pragmaunrollx;" + tail, head + "#pragmaunrolly;" + tail}));
  EXPECT_TRUE(edited.remarks.empty());
}

TEST(KernelEdits, AreMadeInNoPassIfOneDiffers) {
  const KernelEdits plain = extension({{kernelAt(2)}});
  for (const std::vector<KernelEdits>& other :
       {std::vector<KernelEdits>(), {extension({{kernelAt(2)}}, "other;")}, {extension({})}}) {
    const Edited edited = edit({kSource, kSource, kSource}, {{plain}, other});
    EXPECT_EQ(edited.texts, std::vector(3, kUnchanged));
    EXPECT_EQ(edited.remarks.size(), 1U);
  }
  for (const char* host :
       {"\nvoid k(int n) {{}}\nk<<<1, 2>>>(3);", "void k(int n) {{}}\n", "void k(int n) {{}}\nk(3);",
        "void k(int n) {{}}\nother::k<<<1, 2>>>(3);", "void k(int n) {{}}\nk<<<f(1), 2>>>(3);"}) {
    const Edited edited = edit({host, kSource}, {{plain}});
    EXPECT_EQ(edited.texts[1], kUnchanged) << host;
    EXPECT_EQ(edited.texts[0].find("go"), std::string::npos) << host;
  }
}

TEST(KernelEdits, LeaveOnlyTheLaunchThatTheHostLacks) {
  const Edited edited =
      edit({kSource, kSource + "\nk<<<4, 5>>>(6);"}, {{extension({{kernelAt(2)}, {kernelAt(3)}})}});
  EXPECT_EQ(edited.texts[1], "voidk(intn){{}}added;(::approxcc::configure(1,2),::go(3));k<<<4,5>>>(6);");
  ASSERT_EQ(edited.remarks.size(), 1U);
  EXPECT_EQ(edited.remarks[0].location.line, 3U);
}

TEST(KernelEdits, KeepTheLinesAfterThem) {
  const Landmarks before("# 7 \"a b.cu\" 1\nx\ny");
  EXPECT_EQ(before.markerFor(before.tokens[1].offset, /*asSystemHeader=*/false), "\n# 8 \"a b.cu\"\n");
}

TEST(KernelEdits, FindThePartsOfAnyLaunch) {
  const std::vector<std::pair<std::string, unsigned>> operands = {
      {"n", 0},        {"f(g(1),2)", 1}, {"(a>>1)", 1}, {"v<w<x<int>>>(1)", 1},
      {"\">>>(\"", 0}, {"a<<2", 0},      {"')'", 0}};
  const std::vector<std::string> gaps = {"", " ", "\n", "/*>>>(*/", "\n# 40 \"src/a.cu\" 3 4\n"};
  std::mt19937 random(1);
  const auto any = [&](const auto& choices) { return choices[random() % choices.size()]; };
  for (int trial = 0; trial < 300; ++trial) {
    const auto [grid, gridGroups] = any(operands);
    const auto [block, blockGroups] = any(operands);
    const std::string argument = any(operands).first;
    const bool isQualified = random() % 2 == 0;
    const std::string types = random() % 2 == 0 ? "" : "<u<int>>";
    std::string source = "void k();\nelse ";
    for (const std::string& part :
         {(isQualified ? "::n::k" : "k") + types, std::string("<<<"), grid, std::string(","), block,
          std::string(">>>"), "(" + argument, std::string(");")})
      source += part + any(gaps);
    const LaunchPlace launch{kernelAt(2), isQualified ? 1U : 0, isQualified ? 2U : 0,
                             gridGroups + blockGroups};
    const std::string edited = edit({source, source}, {{extension({launch})}}).texts[0];
    std::string expected = "voidk();added;else(::approxcc::configure(";
    expected.append(grid)
        .append(",")
        .append(block)
        .append("),::go")
        .append(types)
        .append("(")
        .append(argument)
        .append("));");
    ASSERT_EQ(std::regex_replace(edited, std::regex(R"(/\*>>>\(\*/)"), ""), expected) << source;
  }
}

} // namespace
} // namespace approxcc::nvcc
