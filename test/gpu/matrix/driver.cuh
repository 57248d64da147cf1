// Launches one kernel as the command line says: NAME, the grid, the block, and the kernel's arguments.
// An argument is a number, or FILE@OFFSET for a pointer into an allocation that holds just that file.
// The files are written back afterwards.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <map>
#include <string>
#include <vector>

inline void check(cudaError_t result) {
  if (result == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(result));
  std::exit(1);
}

struct Argument {
  template <class Type> operator Type*() const { return reinterpret_cast<Type*>(pointer); }
  operator int() const { return static_cast<int>(number); }
  operator float() const { return static_cast<float>(number); }
  operator double() const { return number; }
  operator bool() const { return number != 0; }

  char* pointer;
  double number;
};

class Job {
public:
  Job(int count, char** words) : name(words[1]), grid(shapeAt(words + 2)), block(shapeAt(words + 5)) {
    for (int i = 8; i < count; ++i) {
      const std::string word = words[i];
      const std::size_t at = word.rfind('@');
      arguments.push_back(at == std::string::npos
                              ? Argument{nullptr, std::stod(word)}
                              : Argument{upload(word.substr(0, at)) + std::stoi(word.substr(at + 1)), 0});
    }
  }

  ~Job() {
    check(cudaGetLastError());
    for (auto& named : files) {
      File& file = named.second;
      check(cudaMemcpy(&file.bytes[0], file.memory, file.bytes.size(), cudaMemcpyDeviceToHost));
      std::ofstream(named.first, std::ios::binary) << file.bytes;
      check(cudaFree(file.memory));
    }
  }

  Argument operator[](std::size_t index) const { return arguments.at(index); }

  const std::string name;
  const dim3 grid, block;

private:
  struct File {
    std::string bytes;
    char* memory = nullptr;
  };

  static dim3 shapeAt(char** words) {
    return dim3(std::atoi(words[0]), std::atoi(words[1]), std::atoi(words[2]));
  }

  char* upload(const std::string& path) {
    File& file = files[path];
    if (file.memory != nullptr) return file.memory;
    std::ifstream stream(path, std::ios::binary);
    file.bytes.assign(std::istreambuf_iterator<char>(stream), {});
    check(cudaMalloc(&file.memory, file.bytes.size()));
    check(cudaMemcpy(file.memory, file.bytes.data(), file.bytes.size(), cudaMemcpyHostToDevice));
    return file.memory;
  }

  std::map<std::string, File> files;
  std::vector<Argument> arguments;
};
