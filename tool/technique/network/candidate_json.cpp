#include "technique/network/candidate.h"

namespace approxcc {
namespace {

std::string featureLine(const Feature& feature) {
  RawMembers members = {
      {"input", inOneLine(feature.input)},
      {"transform", inOneLine(kInputTransformNames[static_cast<std::size_t>(feature.transform)])},
      {"parameter", inOneLine(feature.parameter)},
      {"center", inOneLine(feature.center)},
      {"scale", inOneLine(feature.scale)}};
  if (feature.minus) members.emplace_back("minus", inOneLine(*feature.minus));
  return objectInOneLine(members);
}

std::string outputLine(const Readout& output) {
  const std::optional<Overshoot>& beyond = output.overshoot;
  return objectInOneLine(
      {{"name", inOneLine(output.name)},
       {"transform", inOneLine(kOutputTransformNames[static_cast<std::size_t>(output.transform)])},
       {"parameter", inOneLine(output.parameter)},
       {"column", inOneLine(output.column)},
       {"center", inOneLine(output.center)},
       {"scale", inOneLine(output.scale)},
       {"bypass", inOneLine(output.bypass)},
       {"low", inOneLine(output.low)},
       {"high", inOneLine(output.high)},
       {"overshoot",
        beyond ? objectInOneLine({{"below", inOneLine(beyond->below)}, {"above", inOneLine(beyond->above)}})
               : "null"},
       {"classes", inOneLine(output.classes)}});
}

void writeLayer(json::OStream& stream, const Layer& layer) {
  writeLines(stream, "weights", layer.weights, [](const std::vector<float>& row) { return inOneLine(row); });
  writeRaw(stream, "biases", inOneLine(layer.biases));
}

} // namespace

void Candidate::write(json::OStream& stream) const {
  stream.object([&] {
    writeText(stream, "activation", nameOf(activation));
    writeText(stream, "precision", nameOf(precision));
    writeAmount(stream, "cost", cost);
    writeMeasurements(stream);
    writeLines(stream, "features", features, featureLine);
    writeLines(stream, "outputs", outputs, outputLine);
    writeRaw(stream, "doubt",
             doubt ? objectInOneLine(
                         {{"column", inOneLine(doubt->column)}, {"threshold", inOneLine(doubt->threshold)}})
                   : "null");
    writeObjects(stream, "layers", layers, writeLayer);
  });
}

bool mapMembers(Members& map, Feature& feature) {
  return map("input", feature.input) && map("transform", feature.transform, oneOf(kInputTransformNames)) &&
         map("parameter", feature.parameter, finiteNumber) && map("center", feature.center, finiteNumber) &&
         map("scale", feature.scale, finiteNumber) && map("minus", feature.minus);
}

bool mapMembers(Members& map, Layer& layer) {
  return map("weights", layer.weights) && map("biases", layer.biases);
}

bool mapMembers(Members& map, Overshoot& overshoot) {
  return map("below", overshoot.below, amount) && map("above", overshoot.above, amount);
}

bool mapMembers(Members& map, Readout& output) {
  return map("name", output.name) && map("transform", output.transform, oneOf(kOutputTransformNames)) &&
         map("parameter", output.parameter, finiteNumber) && map("column", output.column) &&
         map("center", output.center, finiteNumber) && map("scale", output.scale, finiteNumber) &&
         map.ifPresent("bypass", output.bypass) && map("low", output.low) && map("high", output.high) &&
         map.ifPresent("classes", output.classes, arrayOf(finiteNumber)) &&
         map("overshoot", output.overshoot);
}

bool mapMembers(Members& map, Doubt& doubt) {
  return map("column", doubt.column) && map("threshold", doubt.threshold);
}

Candidate readCandidate(const json::Value& value) {
  Candidate candidate;
  readMembers(value, [&](Members& map) {
    return candidate.mapMeasurements(map) && map("features", candidate.features) &&
           map("activation", candidate.activation, oneOf(kActivationNames)) &&
           map("precision", candidate.precision, oneOf(kPrecisionNames)) && map("layers", candidate.layers) &&
           map("outputs", candidate.outputs) && map("doubt", candidate.doubt);
  });
  candidate.validate();
  return candidate;
}

} // namespace approxcc
