set(tool ${PROJECT_SOURCE_DIR}/tool)

if(NOT APPROXCC_FUZZ)
  # Never built. It gives clang-tidy their compile commands.
  add_library(fuzzer_sources OBJECT EXCLUDE_FROM_ALL pragma_fuzzer.cpp model_fuzzer.cpp samples_fuzzer.cpp)
  target_link_libraries(fuzzer_sources PRIVATE approxcc_ir)
  return()
endif()

function(approxcc_add_fuzzer name)
  list(TRANSFORM ARGN PREPEND approxcc_ OUTPUT_VARIABLE steps)
  add_executable(${name}_fuzzer ${name}_fuzzer.cpp)
  target_link_libraries(${name}_fuzzer PRIVATE ${steps})
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  set_target_properties(${name}_fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endfunction()

approxcc_add_fuzzer(model tune)
approxcc_add_fuzzer(samples samples)
# These two files of the analysis need no Clang, and the rest of it is slow to build.
approxcc_add_fuzzer(pragma ir)
target_sources(pragma_fuzzer PRIVATE ${tool}/analysis/frontend/clauses.cpp
                                     ${tool}/analysis/frontend/constant_expression.cpp)
