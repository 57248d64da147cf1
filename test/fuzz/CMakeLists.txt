set(tool ${PROJECT_SOURCE_DIR}/tool)

if(NOT APPROXCC_FUZZ)
  # Never built. It gives clang-tidy their compile commands.
  add_library(fuzzer_sources OBJECT EXCLUDE_FROM_ALL pragma_fuzzer.cpp model_fuzzer.cpp samples_fuzzer.cpp)
  target_link_libraries(fuzzer_sources PRIVATE approxcc_region)
  return()
endif()

# A fuzzer links one step, and compiles the few files that it needs of larger ones.
function(approxcc_add_fuzzer name step)
  list(TRANSFORM ARGN PREPEND ${tool}/ OUTPUT_VARIABLE sources)
  add_executable(${name}_fuzzer ${name}_fuzzer.cpp ${sources})
  target_link_libraries(${name}_fuzzer PRIVATE approxcc_${step})
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  set_target_properties(${name}_fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endfunction()

approxcc_add_fuzzer(pragma region analysis/clauses.cpp analysis/constant_expression.cpp)
approxcc_add_fuzzer(model model store/region_file.cpp training/fit.cpp rewrite/model_code.cpp
  rewrite/model_expressions.cpp)
approxcc_add_fuzzer(samples samples)
