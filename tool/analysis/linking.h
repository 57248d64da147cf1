#pragma once

#include "analysis/describe.h"

namespace approxcc {

struct CalleeSearch;

/// Follows a region's calls into the program's other sources.
///
/// Clang reads the source again, with those that define the callees after it as if they were headers. That could change
/// what their code means, by a macro or an overload, so each is also read alone, and all that its callees reach must
/// be the same both times.
class Linker {
public:
  Linker(const ParseRequest& request, const Reading& reading, const Parsed& parsed)
      : request(request), reading(reading), parsed(parsed) {}

  /// The region as it is with its callees, or as it was described if no other source defines one.
  [[nodiscard]] Region complete(Description description, const Clauses& clauses);

private:
  const ParseRequest& request;
  const Reading& reading;
  const Parsed& parsed;
  /// By the identities of a region's undefined callees, which many regions share.
  std::map<std::set<std::string>, std::shared_ptr<const CalleeSearch>> searches;
};

} // namespace approxcc
