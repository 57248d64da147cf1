#include "nvcc/annotations.h"
#include "nvcc/build.h"
#include "nvcc/toolkit.h"

#include <gtest/gtest.h>

#include <set>

namespace approxcc::nvcc {
namespace {

/// These tests ask the real nvcc.
class BuildTest : public testing::Test {
protected:
  BuildTest() { write("a.cu", ""); }

  void write(const std::string& name, std::string_view contents) {
    writeFile(directory.path() / name, contents);
  }
  Build describe(std::string_view line) { return describeBuild(find(), splitWords(line), directory.path()); }

  bool mayUse(std::string_view source, const std::string& flags = "") {
    write("a.cu", source);
    return mayUseApproxcc(describe("-c a.cu " + flags));
  }

  std::string passes(std::string_view line) {
    std::set<std::string> found;
    for (const Pass& pass : describe(line).passes)
      found.insert(pass.source + ":" + pass.target + ":" + std::to_string(pass.architecture) + ":" +
                   std::to_string(pass.assemblerOptions.size()) + " ");
    std::string joined;
    for (const std::string& pass : found) joined += pass;
    return joined;
  }

  TemporaryDirectory directory;
};

TEST_F(BuildTest, ListsOnePassForEachSourceAndTarget) {
  write("b.cpp", "");
  EXPECT_EQ(
      passes("-c a.cu -gencode arch=compute_80,code=[sm_80,sm_86] -gencode arch=compute_90a,code=sm_90a"),
      "a.cu:compute_80:800:2 a.cu:compute_90a:900:1 a.cu:host:0:0 ");
  EXPECT_EQ(passes("-ptx -x cu a.cu b.cpp -arch=compute_80"),
            "a.cu:compute_80:800:0 b.cpp:compute_80:800:0 ");
  EXPECT_EQ(passes("-E a.cu -arch=sm_90"), "a.cu::900:0 ");
  EXPECT_EQ(passes("a.o b.o -o program"), "");
}

TEST_F(BuildTest, ReadsFlagsAsNvccDoes) {
  write("flags.rsp", "-I\"my headers\" -ccbin g++");
  const Build build =
      describe(R"(-c a.cu -o out.o --options-file flags.rsp '-DLABEL="two words"' -MD -MF out.d)");
  ASSERT_FALSE(build.passes.empty());
  for (const char* flag : {"-Imy headers", "LABEL=\"two words\"", "-D__APPROXCC__"})
    EXPECT_TRUE(hasWord(build.passes.front().preprocessorFlags, flag)) << flag;
  EXPECT_EQ(build.hostCompiler, "g++");
  EXPECT_TRUE(std::filesystem::exists(build.toolkitRoot / "bin/nvcc"));
  EXPECT_EQ(build.outputs, Words{"out.o"});
  ASSERT_EQ(build.dependencyFiles.size(), 1U);
  EXPECT_EQ(build.dependencyFiles.front().file, "out.d");
}

TEST_F(BuildTest, ThreadsChangeNothing) {
  const std::string line =
      "-c a.cu -MD -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90";
  EXPECT_EQ(passes(line + " --threads 2"), passes(line));
  const Build build = describe(line + " --threads 2");
  ASSERT_EQ(build.dependencyFiles.size(), 1U);
  EXPECT_EQ(build.dependencyFiles.front().file, "a.d");
  EXPECT_EQ(build.outputs, Words{"a.o"});
}

TEST_F(BuildTest, KeepsNvccsRejection) {
  const Build build = describe("-c a.cu --no-such-flag");
  EXPECT_NE(build.rejection.value_or("").find("--no-such-flag"), std::string::npos);
  EXPECT_FALSE(mayUseApproxcc(build));
}

TEST_F(BuildTest, OrdinarySourcesNeedNoApproxcc) {
  EXPECT_FALSE(mayUse("#include <thrust/sort.h>\n#include <stdio.h>\n#include \"a.cu\"\n"));
  EXPECT_FALSE(mayUse("// #pragma approx\n// #include MACRO\nint approximate; asm(\"ex2.approx.f32\");\n"));
}

TEST_F(BuildTest, FindsAMentionWhereverItHides) {
  write("inc/outer.h", "#  include \"inner.h\"\n");
  write("inc/inner.h", "#pragma approx\n");
  write("b.cpp", "#include <approxcc/approx.h>\n");
  EXPECT_TRUE(mayUse("#include <outer.h>\n", "-I inc"));
  EXPECT_TRUE(mayUse("#include <outer.h>\n", "-Xcompiler -iquote,inc"));
  EXPECT_TRUE(mayUse("", "-include inc/outer.h"));
  EXPECT_TRUE(mayUse("#include HEADER\n"));
  EXPECT_TRUE(mayUse("PRAGMA(approx)\n"));
  EXPECT_TRUE(mayUse("", "-DWORD=approx"));
  EXPECT_TRUE(mayUse("#ifdef __APPROXCC__\n#endif\n"));
  EXPECT_TRUE(mayUse("", "b.cpp"));
}

TEST_F(BuildTest, OnlyThePreprocessorDecidesWhichPassesAreAnnotated) {
  write("a.cu", "#if __CUDA_ARCH__ == 900\n_Pragma(\"approx\")\n#endif\n");
  const Build build =
      describe("-c a.cu -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90");
  const auto annotated = findAnnotations(build).passes;
  ASSERT_EQ(annotated.size(), 1U);
  EXPECT_EQ(build.passes[annotated.front().index].architecture, 900);
}

} // namespace
} // namespace approxcc::nvcc
