# Each folder is a step of the pipeline and a library, approxcc_NAME, that may include only the steps it names.
function(approxcc_add_step name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(TRANSFORM ARGN PREPEND approxcc_ OUTPUT_VARIABLE dependencies)
  if(sources)
    add_library(approxcc_${name} STATIC ${sources})
    set(scope PUBLIC)
  else()
    add_library(approxcc_${name} INTERFACE)
    set(scope INTERFACE)
  endif()
  target_include_directories(approxcc_${name} ${scope} ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(approxcc_${name} ${scope} ${dependencies})
endfunction()

approxcc_add_step(support llvm)
approxcc_add_step(region support)
approxcc_add_step(nvcc region)
approxcc_add_step(analysis region)
approxcc_add_step(samples region)
approxcc_add_step(model region)
approxcc_add_step(sampling samples model)
approxcc_add_step(training samples model)
approxcc_add_step(store training)
approxcc_add_step(rewrite samples model)
approxcc_add_step(profile samples model)
approxcc_add_step(pipeline nvcc analysis sampling store training rewrite profile)
approxcc_add_step(commands pipeline)

# The profile's reader shares its file format with the recorder in runtime/.
target_include_directories(approxcc_profile PUBLIC ${PROJECT_SOURCE_DIR}/runtime)

set_source_files_properties(support/installation.cpp PROPERTIES
  COMPILE_DEFINITIONS APPROXCC_VERSION="${PROJECT_VERSION}")

get_target_property(analysisType approxcc_analysis TYPE)
if(analysisType STREQUAL "STATIC_LIBRARY")
  target_link_libraries(approxcc_analysis PRIVATE approxcc_clang)
  target_precompile_headers(approxcc_analysis PRIVATE
    <clang/AST/ASTContext.h> <clang/AST/Attr.h> <clang/AST/DeclCXX.h> <clang/AST/DeclTemplate.h>
    <clang/AST/ExprCXX.h> <clang/AST/StmtCXX.h> <clang/Basic/SourceManager.h> <clang/Lex/Preprocessor.h>
    <filesystem> <map> <set> <variant>)
endif()

file(GLOB main CONFIGURE_DEPENDS main.cpp)
if(main)
  add_executable(approxcc main.cpp)
  target_link_libraries(approxcc PRIVATE approxcc_commands)
  set_target_properties(approxcc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()
