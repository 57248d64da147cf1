#include "store/matrix_json.h"

#include "store/members.h"
#include "support/error.h"

namespace approxcc {
namespace {

using namespace members;

struct Size {
  const char* name;
  std::int64_t Workload::* member;
};
constexpr auto kSizes = std::to_array<Size>({{"launches", &Workload::launches},
                                             {"batches", &Workload::batches},
                                             {"rows", &Workload::rows},
                                             {"columns", &Workload::columns},
                                             {"terms", &Workload::terms},
                                             {"outputs", &Workload::outputs}});

std::vector<std::int64_t> readIntegers(const llvm::json::Object& object, llvm::StringRef member) {
  std::vector<std::int64_t> integers;
  for (const llvm::json::Value& value : readList(object, member)) {
    if (!value.getAsInteger()) fail("'{0}' is not a list of integers", member);
    integers.push_back(*value.getAsInteger());
  }
  return integers;
}

/// On one line.
void writeIntegers(llvm::json::OStream& stream, llvm::StringRef member,
                   const std::vector<std::int64_t>& integers) {
  stream.attributeBegin(member);
  stream.rawValue(text("[{0}]", llvm::make_range(integers.begin(), integers.end())));
  stream.attributeEnd();
}

Workload readWorkload(const llvm::json::Object& object) {
  Workload work;
  for (const Size& size : kSizes) {
    work.*size.member = object.getInteger(size.name).value_or(-1);
    if (work.*size.member < 0) fail("'{0}' is not a count", size.name);
  }
  return work;
}

} // namespace

MatrixFit readMatrixFit(const llvm::json::Object& object) {
  MatrixFit fit;
  if (object.get("contradiction") != nullptr) return {.contradiction = readText(object, "contradiction")};
  if (const llvm::json::Value* choice = object.get("choice"); choice == nullptr || !choice->getAsNull())
    fit.choice = matrixSettingNamed(readText(object, "choice"));
  for (const auto& [precision, error] : llvm::zip_equal(kMatrixPrecisions, fit.errors)) {
    const llvm::json::Object* one = object.getObject(nameOf(precision));
    if (one == nullptr) fail("'{0}' is not an object", nameOf(precision));
    error = {readAmount(*one, "choosing_error"), readAmount(*one, "held_out_error"),
             readAmount(*one, "redone_share")};
  }
  for (const llvm::json::Value& work : readList(object, "workloads"))
    fit.workloads.push_back(readWorkload(asObject(work, "workloads")));
  for (const llvm::json::Value& value : readList(object, "checked")) {
    const llvm::json::Object& launch = asObject(value, "checked");
    fit.checked.push_back({readIntegers(launch, "shape"), readIntegers(launch, "bytes")});
    if (fit.checked.back().bytes.size() != 3) fail("'bytes' does not have three numbers");
  }
  return fit;
}

void writeMatrixFit(llvm::json::OStream& stream, const MatrixFit& fit) {
  if (!fit.contradiction.empty()) return writeText(stream, "contradiction", fit.contradiction);
  stream.attribute("choice",
                   fit.choice ? llvm::json::Value(nameOf(*fit.choice)) : llvm::json::Value(nullptr));
  for (const matrix::Precision precision : kMatrixPrecisions)
    stream.attributeObject(nameOf(precision), [&] {
      writeAmount(stream, "choosing_error", fit.errorOf(precision).choosing);
      writeAmount(stream, "held_out_error", fit.errorOf(precision).heldOut);
      writeAmount(stream, "redone_share", fit.errorOf(precision).redone);
    });
  stream.attributeArray("workloads", [&] {
    for (const Workload& work : fit.workloads)
      stream.object([&] {
        for (const Size& size : kSizes) stream.attribute(size.name, work.*size.member);
      });
  });
  stream.attributeArray("checked", [&] {
    for (const CheckedLaunch& launch : fit.checked)
      stream.object([&] {
        writeIntegers(stream, "shape", launch.shape);
        writeIntegers(stream, "bytes", launch.bytes);
      });
  });
}

} // namespace approxcc
