#pragma once

#include <cudnnpp/buffer.hpp>
#include <optional>
#include <string>

#include "support/values.hpp"

namespace cudnnpp::test {

/// A device allocation of exactly its values' size, with a run-time type.
class Array {
 public:
  Array(DataType type, Values values)
      : type_(type), initial_(std::move(values)), memory_(encode(type, initial_)) {}

  static Array random(DataType type, std::size_t count, double low = -1, double high = 1) {
    return {type, random_values(type, count, low, high)};
  }
  static Array zeros(DataType type, std::size_t count) { return {type, Values(count)}; }
  static Array ints(Values values) { return {DataType::int32, std::move(values)}; }
  static Array bytes(std::size_t count) { return Array(count); }

  [[nodiscard]] DataType type() const { return type_; }
  /// What it was made with.
  [[nodiscard]] const Values& initial() const { return initial_; }
  /// What it holds now.
  [[nodiscard]] Values values() const { return decode(type_, memory_.to_host()); }
  [[nodiscard]] Workspace& memory() { return memory_; }

  /// The whole allocation, unless `pose_as` says otherwise.
  [[nodiscard]] BufferRef ref() { return pose_.value_or(BufferRef(memory_.region(), type_)); }
  void pose_as(std::optional<BufferRef> pose) { pose_ = pose; }

 private:
  explicit Array(std::size_t bytes) : type_(raw_bytes), memory_(bytes) { memory_.zero(); }

  DataType type_;
  Values initial_;
  Workspace memory_;
  std::optional<BufferRef> pose_;
};

}  // namespace cudnnpp::test
