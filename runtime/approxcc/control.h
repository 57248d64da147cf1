// Watches and steers a running program's approximations. docs/control.md is the manual.
//
// Any C++14 source may include this, with any compiler, and any thread may call it. It reaches the regions that
// were built with --approx-control. Where there are none, each change is refused and the statistics are empty.
//
// A region is named by its name, qualified name or signature. "*" means all. A change holds for the launches that
// follow it, and waits for none. If it is refused, nothing changes, and the reason goes to `why`, or without that
// to standard error.
#ifndef APPROXCC_CONTROL_H
#define APPROXCC_CONTROL_H

#include "control/region_table.h"

namespace approxcc {
namespace control {

using Variants = std::vector<Variant*>;

inline bool isDone(const std::string& action, const std::string& problem, std::string* why) {
  const std::string message = problem.empty() ? "" : "cannot " + action + ": " + problem;
  if (why != nullptr) *why = message;
  if (why == nullptr && !problem.empty()) warn(message);
  return problem.empty();
}

inline std::string setShare(const std::string& name, double Setting::* member, double share) {
  if (!isShare(share)) return "a share must lie from 0 to 1";
  return regionTable().change(name, [&](const Variants& variants) {
    for (Variant* variant : variants) {
      variant->setting.*member = share;
      variant->setting.isCounted |= variant->setting.audit > 0;
    }
    return std::string();
  });
}

/// Of a template's instantiations, a model fits only its own.
inline std::string useModel(const Variants& variants, const ModelFile& model) {
  bool isUsed = false;
  const Variant* nearest = variants.front();
  for (Variant* variant : variants) {
    if (variant->description.builtIn.code == model.code) nearest = variant;
    if (!variant->misfitOf(model).empty()) continue;
    variant->use(model);
    isUsed = true;
  }
  return isUsed ? "" : nearest->misfitOf(model);
}

/// Initialized before main, in programs that call `stats` and in no others.
template <class Unused> struct Counting {
  static const bool isOn;
};
template <class Unused> const bool Counting<Unused>::isOn = regionTable().countAllCalls();

} // namespace control

/// Sets the share of eligible calls that are approximated. At 0, every call runs the original code.
inline bool set_mix(const std::string& name, double share, std::string* why = nullptr) {
  return control::isDone("set the mix of '" + name + "'",
                         control::setShare(name, &control::Setting::mix, share), why);
}

/// Sets the share of approximated calls that also run exactly, to measure their error.
inline bool set_audit(const std::string& name, double share, std::string* why = nullptr) {
  return control::isDone("set the audit of '" + name + "'",
                         control::setShare(name, &control::Setting::audit, share), why);
}

/// Replaces a region's model with one of the same code and shape, from a file that `approxcc export` wrote.
inline bool load_model(const std::string& name, const std::string& path, std::string* why = nullptr) {
  control::ModelFile model;
  std::string problem = control::readModelFile(path, model);
  if (problem.empty())
    problem = control::regionTable().change(
        name, [&](const control::Variants& variants) { return control::useModel(variants, model); });
  return control::isDone("load " + path + " into '" + name + "'", problem, why);
}

/// The region's calls so far, on all GPUs. Waits for the launches that are in flight.
template <class Unused = void> Statistics stats(const std::string& name) {
  static_cast<void>(&control::Counting<Unused>::isOn);
  return control::regionTable().statisticsOf(name);
}

/// Forgets the region's calls so far, as one may want to after `load_model`.
inline bool reset_stats(const std::string& name, std::string* why = nullptr) {
  const auto reset = [](const control::Variants& variants) {
    for (control::Variant* variant : variants) {
      ++variant->setting.resets;
      variant->retired = Statistics();
    }
    return std::string();
  };
  return control::isDone("reset the statistics of '" + name + "'", control::regionTable().change(name, reset),
                         why);
}

} // namespace approxcc

#endif
