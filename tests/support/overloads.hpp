#pragma once

// One argument list that calls either overload of an operation.

#include <concepts>
#include <tuple>

#include "support/array.hpp"

namespace cudnnpp::test {

enum class Overload { checked, raw };

inline std::string to_string(Overload overload) {
  return overload == Overload::raw ? "raw" : "checked";
}

/// An optional buffer that is left out.
inline constexpr struct Absent {
} absent;

/// The size of a buffer, which only the raw overload takes.
struct SizeOf {
  Array* array;
};

inline SizeOf size_of(Array& array) { return {&array}; }
inline SizeOf size_of(Absent) { return {nullptr}; }

/// A buffer that some cases of a test give and others leave out.
struct Maybe {
  Array* array;
};

inline Maybe only_if(bool given, Array& array) { return {given ? &array : nullptr}; }

struct AnyPointer {
  void* address;

  operator RawPointer() const { return address; }
  operator ConstRawPointer() const { return address; }
  operator int*() const { return static_cast<int*>(address); }
  operator float*() const { return static_cast<float*>(address); }
};

/// A tuple of what the argument becomes in that overload: one value, or none.
template <Overload Which, class T>
auto arguments_for(T& argument) {
  using Plain = std::remove_const_t<T>;
  if constexpr (std::same_as<Plain, Array>) {
    if constexpr (Which == Overload::raw) {
      return std::tuple(AnyPointer{argument.ref().data()});
    } else {
      return std::tuple(argument.ref());
    }
  } else if constexpr (std::same_as<Plain, Absent>) {
    return std::tuple(std::get<Which == Overload::raw>(std::tuple(std::nullopt, nullptr)));
  } else if constexpr (std::same_as<Plain, Maybe>) {
    const auto ref = argument.array ? std::optional(argument.array->ref()) : std::nullopt;
    const AnyPointer pointer{ref ? ref->data() : nullptr};
    return std::tuple(std::get<Which == Overload::raw>(std::tuple(ref, pointer)));
  } else if constexpr (std::same_as<Plain, SizeOf>) {
    if constexpr (Which == Overload::raw) {
      return std::tuple(argument.array ? argument.array->ref().size_in_bytes() : 0);
    } else {
      return std::tuple();
    }
  } else if constexpr (requires { argument.in_cpp(); }) {
    return argument.in_cpp();
  } else {
    return std::tie(argument);
  }
}

template <class Function, class... Arguments>
auto call_overload(Overload overload, const Function& function, Arguments&&... arguments) {
  if (overload == Overload::raw) {
    return std::apply(function, std::tuple_cat(arguments_for<Overload::raw>(arguments)...));
  }
  return std::apply(function, std::tuple_cat(arguments_for<Overload::checked>(arguments)...));
}

}  // namespace cudnnpp::test

#define OVERLOADS(function) [](auto&&... arguments) { return function(arguments...); }

/// Calls the overload that `overload()` names. Buffers are `Array`s, and sizes are `size_of` them.
#define CALL(function, ...) call_overload(overload(), OVERLOADS(function), __VA_ARGS__)
