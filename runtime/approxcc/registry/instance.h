#ifndef APPROXCC_REGISTRY_INSTANCE_H
#define APPROXCC_REGISTRY_INSTANCE_H

#pragma GCC visibility push(hidden)
namespace approxcc {
namespace registry {

/// The one object for all translation units of an executable or a shared library, or one for each `Key`. Libraries do
/// not share it, since each may hold its own copy of the CUDA runtime. It is made on first use and never destroyed, since
/// static constructors and destructors may launch kernels.
template <class Type, class Key = void> Type& instanceOf() {
  static Type* const instance = new Type;
  return *instance;
}

} // namespace registry
} // namespace approxcc
#pragma GCC visibility pop

#endif
