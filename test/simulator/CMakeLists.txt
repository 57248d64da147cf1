# A stand-in for libcudart that runs programs on the CPU. See README.md.

find_program(APPROXCC_NVCC nvcc)
file(REAL_PATH "${APPROXCC_NVCC}" nvcc)
cmake_path(GET nvcc PARENT_PATH nvccFolder)
file(GLOB wheelToolkits ${PROJECT_SOURCE_DIR}/.venv/lib/python3*/site-packages/nvidia/cu13)
find_path(APPROXCC_CUDA_HEADERS fatbinary_section.h
          HINTS ${wheelToolkits} ${nvccFolder}/.. ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES include)
if(APPROXCC_CUDA_HEADERS)
  file(STRINGS ${APPROXCC_CUDA_HEADERS}/cuda_runtime_api.h isCuda13 REGEX "define CUDART_VERSION +13")
endif()
if(NOT isCuda13)
  message(WARNING "No CUDA 13 toolkit was found, so the simulator will not be built")
  return()
endif()

add_library(simulator_flags INTERFACE)
target_include_directories(simulator_flags INTERFACE .)
target_include_directories(simulator_flags SYSTEM INTERFACE ${APPROXCC_CUDA_HEADERS})
# Programs that load it have no sanitizer's runtime.
target_compile_options(simulator_flags INTERFACE -fPIC -fno-sanitize=all)
target_link_options(simulator_flags INTERFACE -fno-sanitize=all)
target_precompile_headers(simulator_flags INTERFACE
                          <algorithm> <cmath> <functional> <map> <memory> <optional> <span> <string> <vector>)

# Only what runs for each instruction is optimised. That includes reading it, which is most of a short run.
file(GLOB hotSources CONFIGURE_DEPENDS instructions/*.cpp machine/*.cpp ptx/*.cpp)
file(GLOB coldSources CONFIGURE_DEPENDS api/*.cpp support/*.cpp)

add_library(simulator_interpreter OBJECT ${hotSources})
target_link_libraries(simulator_interpreter PRIVATE simulator_flags)
target_compile_options(simulator_interpreter PRIVATE -O2 -fno-unroll-loops -fno-math-errno -fvisibility=hidden)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(simulator_interpreter PRIVATE -march=x86-64-v3)
endif()
# The families of instructions share their private names.
list(FILTER hotSources EXCLUDE REGEX "/instructions/[^/]*$")
approxcc_join_folders(simulator_interpreter ${hotSources})

add_library(simulator_api OBJECT ${coldSources})
target_link_libraries(simulator_api PRIVATE simulator_flags)
target_compile_options(simulator_api PRIVATE -O0)
approxcc_join_folders(simulator_api ${coldSources})

set(libraries ${PROJECT_BINARY_DIR}/lib/simulator)
# The interpreter's objects come first, so that its copies of inline functions are the ones kept.
add_library(simulator SHARED $<TARGET_OBJECTS:simulator_interpreter> $<TARGET_OBJECTS:simulator_api>)
target_link_options(simulator PRIVATE -fno-sanitize=all LINKER:-Bsymbolic LINKER:--no-undefined
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(simulator PROPERTIES OUTPUT_NAME cudart SOVERSION 13 LIBRARY_OUTPUT_DIRECTORY ${libraries})

include(libraries/cublas.cmake)

# A linker script in the static runtime's name, so that no build needs to ask for the shared one.
file(CONFIGURE OUTPUT ${libraries}/libcudart_static.a CONTENT "INPUT(libcudart.so.13)\n")
configure_file(simulate.in ${PROJECT_BINARY_DIR}/bin/simulate @ONLY
               FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
include(libraries/cublaslt.cmake)
