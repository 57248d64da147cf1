cmake_minimum_required(VERSION 3.25)
project(ripples LANGUAGES CXX CUDA)

set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
add_library(kernels STATIC kernel.cu)
add_executable(program main.cu)
target_link_libraries(program PRIVATE kernels)

if(USE_PACKAGE)
  find_package(approxcc REQUIRED)
  approxcc_enable(kernels --approx-force)
  approxcc_enable(program)
endif()
