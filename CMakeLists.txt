cmake_minimum_required(VERSION 3.25)
project(approxcc VERSION 0.1.0 LANGUAGES C CXX) # LLVM's package needs C.

option(APPROXCC_TESTS "Build the unit tests" ${PROJECT_IS_TOP_LEVEL})
option(APPROXCC_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(APPROXCC_FUZZ "Build the fuzzers of test/fuzz, with both sanitizers; scripts/fuzz runs them" OFF)
set(APPROXCC_PREBUILT "" CACHE FILEPATH "An approxcc already built from these sources, to install without compiling")

include(cmake/Compiler.cmake)
include(cmake/StaticClang.cmake)
find_package(CLI11 CONFIG REQUIRED)

if(APPROXCC_PREBUILT)
  add_subdirectory(tool EXCLUDE_FROM_ALL)
else()
  add_subdirectory(tool)
endif()
include(cmake/Layout.cmake)

if(APPROXCC_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
if(APPROXCC_TESTS OR APPROXCC_FUZZ)
  add_subdirectory(test/fuzz)
endif()
