// How a launch reaches the registry. Files with no region have this too, so it includes no standard header, whose names
// could clash with the user's.
#ifndef APPROXCC_REGISTRY_LAUNCH_SCOPE_H
#define APPROXCC_REGISTRY_LAUNCH_SCOPE_H

#pragma GCC visibility push(hidden)
namespace approxcc {
namespace launches {

class Observer {
public:
  /// `kernel` is null for a graph, and for a scope round several launches.
  virtual void enter(cudaStream_t stream, const void* kernel) = 0;
  virtual void leave(cudaStream_t stream) = 0;

protected:
  ~Observer() = default;
};

/// The library's registry. Null until that has a client.
inline Observer*& observer() {
  static Observer* registry = nullptr;
  return registry;
}

/// Launches that are made while it lives are observed as one.
class Scope {
public:
  explicit Scope(cudaStream_t stream, const void* kernel = nullptr) : entered(observer()), stream(stream) {
    if (entered != nullptr) entered->enter(stream, kernel);
  }
  ~Scope() {
    if (entered != nullptr) entered->leave(stream);
  }
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

private:
  Observer* entered;
  cudaStream_t stream;
};

} // namespace launches
} // namespace approxcc
#pragma GCC visibility pop

#endif
