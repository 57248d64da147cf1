#include "profile/collect.h"
#include "profile/protocol.h"
#include "support/error.h"

#include <llvm/ADT/ScopeExit.h>

#include <cstdlib>
#include <cstring>

namespace approxcc {

ProfiledRun runProfiled(Command command, const std::vector<Region>& regions, const std::string& trial,
                        const Path& scratch) {
  std::error_code ignored;
  std::filesystem::create_directories(scratch, ignored);
  std::string folder = std::filesystem::absolute(scratch / "profile-XXXXXX").string();
  if (::mkdtemp(folder.data()) == nullptr)
    fail("cannot create a directory in {0}: {1}", scratch.string(), std::strerror(errno));
  const llvm::scope_exit cleanUp([&] { std::filesystem::remove_all(folder, ignored); });

  command.environment[recording::kFolderVariable] = folder;
  command.environment[recording::kRegionsVariable] = std::to_string(regions.size());
  if (const int status = run(command).status; status != 0)
    fail("the profiled command ended with status {0}; its calls are not used, and earlier samples are kept",
         status);
  return collectProfile(folder, regions, trial);
}

} // namespace approxcc
