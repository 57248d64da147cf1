#include "samples/sample_source.h"

#include "samples/user_file.h"

namespace approxcc {

void SampleSource::checkAvailable() const {
  if (const auto obstacle = whyNotSampled(cache.region);
      obstacle && options.userSamples.empty() && !cache.measuredFile())
    fail("it has no samples, and {0}", *obstacle);
}

const SampleSet& SampleSource::calls() {
  const std::scoped_lock lock(making);
  if (made) return *made;
  checkAvailable();
  if (!options.userSamples.empty()) given = readUserSamples(options.userSamples, cache.region);
  std::optional<SampleSet> measured = given ? checkedAgainstCode(cache, *given) : measuredSamples(cache);
  if (!measured) return made.emplace(ofRanges());
  measured->file = directory.path() / "samples.npy";
  writeSamples(measured->file, measured->samples);
  return made.emplace(std::move(*measured));
}

SampleSet SampleSource::ofRanges() {
  try {
    sampler.emplace(cache.sampler());
  } catch (const Error& error) {
    fail("{0}; 'approxcc profile {1}{2}' samples it on a GPU instead", error.what(),
         cache.region.origin.mainFile, cache.region.gpuSource.empty() ? " --run COMMAND" : "");
  }
  SampleSet set{.file = cache.rangesFile(options.seed), .oracle = sampler->oracle(), .areRecorded = false};
  try {
    set.samples = readSamples(set.file);
  } catch (const Error&) {
    // Missing or damaged: these samples can be made again.
    set.samples = cache.sampleRanges(*sampler, options.seed);
  }
  return set;
}

void SampleSource::keepUserSamples() const {
  if (given) writeSamples(cache.userFile(), *given);
}

} // namespace approxcc
