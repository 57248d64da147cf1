#pragma once

#include "analysis/call/scalar.h"
#include "analysis/call/trace.h"

namespace approxcc {

/// A part of an object.
struct Part {
  QualType type;
  std::int64_t offset = 0;
  /// From the object to the part, as in `.term.years` or `[2]`.
  std::string path;
  /// The same for people. In a library's class that hides its members, it ends with the leaf's number.
  std::string name;
  /// The innermost member on the path.
  const FieldDecl* field = nullptr;
  /// Whether `path` compiles outside the object's class.
  bool isPublic = true;
  /// Whether it compiles in the class's own members.
  bool isOwn = true;
};

/// Sees objects as their leaves: numbers and pointers. `__half` and `__nv_bfloat16` count as numbers.
class Layout {
public:
  Layout(const ASTContext& context, const Trace& trace) : context(context), trace(trace) {}

  static bool isLeaf(QualType type);
  static bool isAddress(QualType type) {
    return type->isPointerType() || type->isReferenceType() || type->isNullPtrType();
  }
  /// Unset for a pointer.
  static std::optional<ScalarType> scalarType(QualType leaf);

  [[nodiscard]] NumberType numberType(QualType leaf) const;
  /// Whether a leaf of one type can be read as the other with no change of meaning.
  [[nodiscard]] bool alike(QualType a, QualType b) const;
  [[nodiscard]] std::int64_t sizeOf(QualType type) const;
  /// Of a member, or of a member of an anonymous union or struct.
  [[nodiscard]] std::int64_t offsetOf(const ValueDecl* field) const;
  [[nodiscard]] std::int64_t offsetOfBase(const CXXRecordDecl* derived, const CXXBaseSpecifier& base) const;

  /// Of a cast between a class and its base.
  [[nodiscard]] std::int64_t offsetOfCast(const CastExpr* cast) const;
  /// The type and the offset of what it initialises.
  [[nodiscard]] Part partOf(const CXXConstructorDecl* constructor,
                            const CXXCtorInitializer* initialiser) const;

  void forEachLeaf(QualType type, llvm::function_ref<void(std::int64_t offset, QualType leaf)> visit,
                   std::int64_t offset = 0) const;

  /// The outermost part that starts at `offset` and whose type is wanted.
  [[nodiscard]] std::optional<Part> find(QualType type, std::int64_t offset,
                                         llvm::function_ref<bool(QualType)> wanted) const {
    return findIn({.type = type}, offset, wanted, true);
  }

private:
  std::optional<Part> findIn(const Part& whole, std::int64_t offset,
                             llvm::function_ref<bool(QualType)> wanted, bool outermost) const;

  const ASTContext& context;
  const Trace& trace;
};

} // namespace approxcc
