#include "model/candidate_json.h"
#include "model/digits.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include <cmath>

namespace approxcc {
namespace {

// OStream would give each number a line, and 17 digits. So rows and small objects are written as raw text.
using Members = std::vector<std::pair<std::string_view, std::string>>;

template <class Real> std::string number(Real value) {
  return std::isfinite(value) ? shortestDigits(value) : "null";
}

std::string optionalNumber(std::optional<double> value) { return value ? number(*value) : "null"; }

template <class Real> std::string numbers(const std::vector<Real>& values) {
  return '[' + llvm::join(llvm::map_range(values, number<Real>), ", ") + ']';
}

std::string string(std::string_view value) {
  return text("{0}", llvm::json::Value(llvm::json::fixUTF8(value)));
}

std::string object(const Members& members) {
  const auto member = [](const auto& entry) { return string(entry.first) + ": " + entry.second; };
  return '{' + llvm::join(llvm::map_range(members, member), ", ") + '}';
}

std::string domainLine(const InputDomain& domain) {
  Members members = {
      {"input", string(domain.input)}, {"low", number(domain.low)}, {"high", number(domain.high)}};
  if (!domain.values.empty()) members.emplace_back("values", numbers(domain.values));
  if (domain.isUnread) members.emplace_back("unread", "true");
  return object(members);
}

std::string overshootText(const std::optional<Overshoot>& overshoot) {
  if (!overshoot) return "null";
  return object({{"below", number(overshoot->below)}, {"above", number(overshoot->above)}});
}

std::string featureLine(const Feature& feature) {
  return object({{"input", std::to_string(feature.input)},
                 {"transform", string(kInputTransformNames[static_cast<std::size_t>(feature.transform)])},
                 {"parameter", number(feature.parameter)},
                 {"center", number(feature.center)},
                 {"scale", number(feature.scale)}});
}

std::string outputLine(const Readout& output) {
  return object({{"name", string(output.name)},
                 {"transform", string(kOutputTransformNames[static_cast<std::size_t>(output.transform)])},
                 {"parameter", number(output.parameter)},
                 {"column", std::to_string(output.column)},
                 {"center", number(output.center)},
                 {"scale", number(output.scale)},
                 {"bypass", numbers(output.bypass)},
                 {"low", optionalNumber(output.low)},
                 {"high", optionalNumber(output.high)},
                 {"overshoot", overshootText(output.overshoot)},
                 {"classes", numbers(output.classes)}});
}

std::string doubtLine(const std::optional<Doubt>& doubt) {
  if (!doubt) return "null";
  return object({{"column", std::to_string(doubt->column)}, {"threshold", number(doubt->threshold)}});
}

std::string worstLine(const WorstCall& call) {
  return object({{"inputs", numbers(call.inputs)},
                 {"exact", number(call.exact)},
                 {"approximate", number(call.approximate)}});
}

std::string curveLine(const ErrorCurve& curve) {
  return object({{"input", std::to_string(curve.input)},
                 {"log", curve.logarithmic ? "true" : "false"},
                 {"at", numbers(curve.at)},
                 {"mean", numbers(curve.mean)},
                 {"largest", numbers(curve.largest)}});
}

void writeLine(llvm::json::OStream& stream, llvm::StringRef key, const std::string& line) {
  stream.attributeBegin(key);
  stream.rawValue(line);
  stream.attributeEnd();
}

template <class Item, class Line>
void writeLines(llvm::json::OStream& stream, llvm::StringRef key, const std::vector<Item>& items, Line line) {
  stream.attributeArray(key, [&] {
    for (const Item& item : items) stream.rawValue(line(item));
  });
}

void writeBreakdown(llvm::json::OStream& stream, const Breakdown& breakdown) {
  stream.attribute("without_error", breakdown.withoutError);
  stream.attribute("unbounded", breakdown.unbounded);
  writeLine(stream, "lowest", number(breakdown.lowest));
  writeLine(stream, "counts",
            text("[{0}]", llvm::make_range(breakdown.counts.begin(), breakdown.counts.end())));
  writeLines(stream, "curves", breakdown.curves, curveLine);
}

void writeError(llvm::json::OStream& stream, const OutputError& error) {
  Members metrics;
  for (const auto& [metric, value] : error.metrics) metrics.emplace_back(nameOf(metric), number(value));
  stream.object([&] {
    writeLine(stream, "output", string(error.output));
    writeLine(stream, "metrics", object(metrics));
    writeLines(stream, "worst", error.worst, worstLine);
    if (error.breakdown)
      stream.attributeObject("breakdown", [&] { writeBreakdown(stream, *error.breakdown); });
  });
}

void writeLayer(llvm::json::OStream& stream, const Layer& layer) {
  stream.object([&] {
    writeLines(stream, "weights", layer.weights, numbers<float>);
    writeLine(stream, "biases", numbers(layer.biases));
  });
}

} // namespace

void writeMeasurements(llvm::json::OStream& stream, const Candidate& candidate) {
  writeLine(stream, "exact_share", number(candidate.exactShare));
  if (candidate.exactWarps != 0) writeLine(stream, "exact_warps", number(candidate.exactWarps));
  writeLine(stream, "held_out_samples", std::to_string(candidate.heldOutSamples));
  stream.attributeArray("errors", [&] {
    for (const OutputError& error : candidate.errors) writeError(stream, error);
  });
  writeLines(stream, "domain", candidate.domain, domainLine);
}

void writeCandidate(llvm::json::OStream& stream, const Candidate& candidate) {
  stream.object([&] {
    writeLine(stream, "activation", string(nameOf(candidate.activation)));
    writeLine(stream, "precision", string(nameOf(candidate.precision)));
    writeLine(stream, "cost", number(candidate.cost));
    writeMeasurements(stream, candidate);
    writeLines(stream, "features", candidate.features, featureLine);
    writeLines(stream, "outputs", candidate.outputs, outputLine);
    writeLine(stream, "doubt", doubtLine(candidate.doubt));
    stream.attributeArray("layers", [&] {
      for (const Layer& layer : candidate.layers) writeLayer(stream, layer);
    });
  });
}

} // namespace approxcc
