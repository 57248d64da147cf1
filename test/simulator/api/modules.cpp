#include "api/modules.h"

#include "api/hardware.h"

namespace simulator {
namespace {

struct Module {
  const void* fatBinary;
  std::map<int, std::shared_ptr<Program>> programs;
};

struct Registered {
  Module* module;
  const char* name;
  std::map<int, Kernel> kernels;
};

auto& registered() { return lasting<std::map<const void*, Registered>>(); }

void add(void** module, const void* hostAddress, const char* name) {
  exclusively(
      [&] { registered().try_emplace(hostAddress, Registered{reinterpret_cast<Module*>(module), name}); });
}

Registered& find(const void* hostAddress, cudaError_t otherwise) {
  const auto found = registered().find(hostAddress);
  require(found != registered().end(), otherwise, "nothing is registered at this address");
  return found->second;
}

const std::shared_ptr<Program>& load(Module& module) {
  std::shared_ptr<Program>& program = module.programs[thisThread().device];
  if (!program) program = std::make_shared<Program>(readFatBinary(module.fatBinary), thisThread().device);
  return program;
}

Kernel loadKernel(const Registered& entry) {
  constexpr int kRegistersIfUnknown = 32;
  const std::shared_ptr<Program>& program = load(*entry.module);
  const Function& function = program->functionAt(program->exported(entry.name).address);
  const auto known = program->binary.registers.find(entry.name);
  const Word shared = program->staticSharedBytes(function);
  return {program, &function, known != program->binary.registers.end() ? known->second : kRegistersIfUnknown,
          shared, kDefaultSharedBytes - shared};
}

} // namespace

Kernel& kernelOf(const void* stub) {
  Registered& entry = find(stub, cudaErrorInvalidDeviceFunction);
  if (!entry.kernels.contains(thisThread().device))
    entry.kernels.emplace(thisThread().device, loadKernel(entry));
  return entry.kernels.at(thisThread().device);
}

const Symbol& variableOf(const void* shadow) {
  const Registered& entry = find(shadow, cudaErrorInvalidSymbol);
  return load(*entry.module)->exported(entry.name);
}

void unloadModulesOf(int device) {
  for (auto& [address, entry] : registered()) {
    entry.kernels.erase(device);
    entry.module->programs.erase(device);
  }
}

} // namespace simulator

using namespace simulator;

extern "C" {

void** __cudaRegisterFatBinary(void* fatBinary) { return reinterpret_cast<void**>(new Module{fatBinary}); }
void __cudaRegisterFatBinaryEnd(void**) {}
char __cudaInitModule(void**) { return 1; }

void __cudaUnregisterFatBinary(void** handle) {
  exclusively([&] {
    const std::unique_ptr<Module> module(reinterpret_cast<Module*>(handle));
    std::erase_if(registered(), [&](const auto& entry) { return entry.second.module == module.get(); });
  });
}

void __cudaRegisterFunction(void** module, const char* stub, char*, const char* name, int, uint3*, uint3*,
                            dim3*, dim3*, int*) {
  add(module, stub, name);
}

void __cudaRegisterVar(void** module, char* shadow, char*, const char* name, int, size_t, int, int) {
  add(module, shadow, name);
}

/// A kernel's handle is the address of its stub.
cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* stub) {
  *kernel = static_cast<cudaKernel_t>(const_cast<void*>(stub));
  return cudaSuccess;
}

} // extern "C"

cudaError_t cudaGetKernel(cudaKernel_t* kernel, const void* stub) { return __cudaGetKernel(kernel, stub); }

cudaError_t cudaFuncGetName(const char** name, const void* stub) {
  return enterContext([&] { given(name) = find(stub, cudaErrorInvalidDeviceFunction).name; });
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* shadow) {
  return enterContext([&] { given(pointer) = pointerTo(variableOf(shadow).address); });
}

cudaError_t cudaGetSymbolSize(size_t* size, const void* shadow) {
  return enterContext([&] { given(size) = variableOf(shadow).size; });
}
