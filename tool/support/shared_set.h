#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <limits>
#include <memory>
#include <vector>

namespace approxcc {

/// An ordered set that never changes, so that its copies share their elements.
template <class Element> class SharedSet {
public:
  SharedSet() = default;
  SharedSet(std::initializer_list<Element> all) : SharedSet(std::vector(all)) {}
  explicit SharedSet(std::vector<Element> all) {
    std::ranges::sort(all);
    all.erase(std::ranges::unique(all).begin(), all.end());
    if (!all.empty()) shared = std::make_shared<const std::vector<Element>>(std::move(all));
  }

  [[nodiscard]] const Element* begin() const { return elements().begin(); }
  [[nodiscard]] const Element* end() const { return elements().end(); }
  [[nodiscard]] std::size_t size() const { return elements().size(); }
  [[nodiscard]] bool empty() const { return !shared; }
  [[nodiscard]] bool contains(const Element& element) const {
    return std::ranges::binary_search(*this, element);
  }

  /// With the other's elements too, the least first, while it has fewer than `most`.
  [[nodiscard]] SharedSet with(const SharedSet& other,
                               std::size_t most = std::numeric_limits<std::size_t>::max()) const {
    if (shared == other.shared || other.empty() || size() >= most) return *this;
    if (empty() && other.size() <= most) return other;
    llvm::SmallVector<Element> added;
    std::ranges::set_difference(other, *this, std::back_inserter(added));
    if (added.empty()) return *this;
    added.truncate(std::min(added.size(), most - size()));
    std::vector<Element> all(size() + added.size());
    std::ranges::merge(*this, added, all.begin());
    SharedSet united;
    united.shared = std::make_shared<const std::vector<Element>>(std::move(all));
    return united;
  }

  bool operator==(const SharedSet& other) const {
    return shared == other.shared || elements() == other.elements();
  }
  std::strong_ordering operator<=>(const SharedSet& other) const {
    if (shared == other.shared) return std::strong_ordering::equal;
    return std::lexicographical_compare_three_way(begin(), end(), other.begin(), other.end());
  }

private:
  [[nodiscard]] llvm::ArrayRef<Element> elements() const {
    return shared ? llvm::ArrayRef(*shared) : llvm::ArrayRef<Element>();
  }

  /// Null if it is empty.
  std::shared_ptr<const std::vector<Element>> shared;
};

} // namespace approxcc
