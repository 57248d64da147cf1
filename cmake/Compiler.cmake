# How approxcc's own sources are compiled and linked.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Nearly all of approxcc's time is spent in Clang's prebuilt libraries, so the default favours a quick build.
if(NOT CMAKE_BUILD_TYPE OR CMAKE_BUILD_TYPE STREQUAL "None")
  add_compile_options(-O1)
endif()
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
add_link_options(LINKER:--gc-sections LINKER:--as-needed)

if(APPROXCC_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link -D_GLIBCXX_ASSERTIONS)
endif()
if(APPROXCC_SANITIZE AND NOT APPROXCC_FUZZ)
  # Optimising instrumented code takes longer than the tests that it would speed up.
  add_compile_options(-O0)
endif()
if(APPROXCC_SANITIZE OR APPROXCC_FUZZ)
  add_compile_options(-g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
  # LLVM's archives are not instrumented, so their inline allocators must not poison memory either.
  add_compile_options(-include ${CMAKE_CURRENT_LIST_DIR}/uninstrumented_llvm.h)
else()
  add_link_options(-static-libstdc++ -static-libgcc)
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  # A precompiled header without a time stamp can be cached.
  add_compile_options("SHELL:-Xclang -fno-pch-timestamp")
  # Clang warns inside libstdc++ 12 wherever std::stable_sort is used.
  add_compile_options(-Wno-deprecated-declarations)
  string(REGEX MATCH "^[0-9]+" clangMajor ${CMAKE_CXX_COMPILER_VERSION})
  find_program(APPROXCC_LLD ld.lld-${clangMajor})
  if(APPROXCC_LLD)
    add_link_options(--ld-path=${APPROXCC_LLD})
  endif()
else()
  # GCC 12 takes the unused alternatives of a moved std::variant for uninitialised.
  add_compile_options(-Wno-maybe-uninitialized)
endif()

# Compiles each folder's sources as one, since they instantiate the same templates. So their private names must differ.
function(approxcc_join_folders target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

find_program(APPROXCC_CCACHE ccache)
if(APPROXCC_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # In its depend mode, a miss costs no extra run of the preprocessor.
  set(CMAKE_CXX_COMPILER_LAUNCHER
      ${CMAKE_COMMAND} -E env CCACHE_DEPEND=1 CCACHE_SLOPPINESS=pch_defines,time_macros ${APPROXCC_CCACHE})
endif()
