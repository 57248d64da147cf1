#pragma once

#include "ir/annotation.h"

namespace approxcc {

/// Lets `suggest` and `auto` try pragmas without changing a file of the user's.
///
/// While a draft lives, this process and the builds that it starts read sources as if they had its annotations. They
/// read the store too, but write to the draft's folder instead. The environment passes that on, so make and end a draft
/// while no other thread runs.
class Draft {
public:
  /// Of what an earlier draft left in the folder, only the stores' caches remain.
  explicit Draft(Path folder);
  ~Draft();
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  [[nodiscard]] const Path& folder() const { return directory; }

  /// They replace the earlier ones.
  void propose(const std::vector<Annotation>& annotations) const;

  /// While one lives, this process does not see the samples that the draft has gathered. They would change the costs
  /// that an analysis finds, and so what a resumed run tries.
  class AsAtFirst {
  public:
    AsAtFirst();
    ~AsAtFirst();
    AsAtFirst(const AsAtFirst&) = delete;
    AsAtFirst& operator=(const AsAtFirst&) = delete;
  };

private:
  Path directory;
  bool usedCcache;
};

/// None outside a draft. Throws Error if the environment names one that is over.
std::vector<Annotation> draftedAnnotations();

/// The folder that takes the writes to a store: outside a draft, the store itself.
Path draftedStore(const Path& store);

} // namespace approxcc
