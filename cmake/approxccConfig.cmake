# find_package(approxcc) gives the program approxcc::approxcc, and approxcc_enable(TARGET [FLAG...]).

get_filename_component(approxcc_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

if(NOT TARGET approxcc::approxcc)
  add_executable(approxcc::approxcc IMPORTED GLOBAL)
  set_target_properties(approxcc::approxcc PROPERTIES
    IMPORTED_LOCATION "${approxcc_PREFIX}/bin/approxcc"
    APPROXCC_HEADERS "${approxcc_PREFIX}/share/approxcc/include")
endif()

# Compiles the target's CUDA sources through approxcc, with flags such as --approx-strict.
function(approxcc_enable target)
  get_target_property(program approxcc::approxcc IMPORTED_LOCATION)
  get_target_property(headers approxcc::approxcc APPROXCC_HEADERS)

  # The target's C++ sources, and its users, may include a header that includes <approxcc/approx.h>.
  target_include_directories(${target} SYSTEM PUBLIC "$<BUILD_INTERFACE:${headers}>")
  foreach(flag IN LISTS ARGN)
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${flag}>")
  endforeach()

  get_target_property(launcher ${target} CUDA_COMPILER_LAUNCHER)
  if(NOT launcher)
    set(launcher "")
  endif()
  if(NOT "${launcher};${CMAKE_CUDA_COMPILER};" MATCHES "(^|[/;])approxcc;")
    list(APPEND launcher "${program}")
    set_target_properties(${target} PROPERTIES CUDA_COMPILER_LAUNCHER "${launcher}")
  endif()
endfunction()
