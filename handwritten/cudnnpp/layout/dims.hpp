#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <cudnnpp/arguments.hpp>
#include <initializer_list>
#include <iosfwd>
#include <string>

namespace cudnnpp {

/// An integer of any type, taken without narrowing: what does not fit 64 signed bits is refused.
class Dim {
 public:
  template <std::integral T>
  Dim(T value) : value_(detail::narrow<std::int64_t>(value)) {}

  [[nodiscard]] std::int64_t value() const noexcept { return value_; }

 private:
  std::int64_t value_;
};

/// Dimensions or strides: a short list that never allocates.
class Dims {
 public:
  using value_type = std::int64_t;
  using const_iterator = const std::int64_t*;
  using iterator = const_iterator;

  /// Room for cuDNN's eight dimensions, and for the lanes of a vectorised shape.
  static constexpr std::size_t capacity = 9;

  Dims() = default;

  Dims(std::initializer_list<Dim> values) {
    for (const Dim value : values) push_back(value);
  }

  template <detail::IntegerRange Range>
  Dims(const Range& values) {
    for (const auto value : values) push_back(value);
  }

  void push_back(Dim value) {
    if (size_ == capacity) raise_too_many();
    values_[size_++] = value.value();
  }

  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] bool empty() const noexcept { return size_ == 0; }
  [[nodiscard]] const std::int64_t* data() const noexcept { return values_.data(); }
  [[nodiscard]] const_iterator begin() const noexcept { return values_.data(); }
  [[nodiscard]] const_iterator end() const noexcept { return values_.data() + size_; }
  std::int64_t operator[](std::size_t index) const noexcept { return values_[index]; }
  std::int64_t& operator[](std::size_t index) noexcept { return values_[index]; }

  // Entry by entry: a block compare of a list that was just built stalls on its stores.
  friend bool operator==(const Dims& a, const Dims& b) noexcept {
    bool same = a.size_ == b.size_;
    for (std::size_t n = 0; same && n < a.size_; ++n) same = a.values_[n] == b.values_[n];
    return same;
  }

 private:
  [[noreturn]] static void raise_too_many();

  std::array<std::int64_t, capacity> values_{};
  std::size_t size_ = 0;
};

std::string to_string(const Dims& dims);
std::ostream& operator<<(std::ostream& out, const Dims& dims);

}  // namespace cudnnpp
