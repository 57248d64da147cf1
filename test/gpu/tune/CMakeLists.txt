cmake_minimum_required(VERSION 3.24)
project(drift LANGUAGES CXX CUDA)

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_executable(program drift.cu)
