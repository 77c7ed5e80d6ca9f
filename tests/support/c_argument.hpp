#pragma once

#include <cstring>
#include <cudnnpp/cudnnpp.hpp>
#include <functional>

#include "support/overloads.hpp"

namespace cudnnpp::test {

/// An argument as a C function received it. What a pointer points at is valid during the call.
struct CArgument {
  const char* name;
  const char* type;
  void* pointer = nullptr;
  double number = 0;
  bool is_pointer = false;

  template <class T>
  [[nodiscard]] T* as() const {
    return static_cast<T*>(pointer);
  }
};

/// Any pointer but null: an output, or a C handle that the test has no other way to know.
inline constexpr struct Somewhere {
} somewhere;

/// A host value that must arrive by address, in exactly this type.
template <class T>
struct Pointee {
  T value;
};

/// What a C argument must be, made from the C++ argument that stands for it.
class Expected {
 public:
  template <class T>
  requires(!std::same_as<std::remove_cvref_t<T>, Expected>) Expected(T&& argument)
      : matches_(matcher(argument)) {}

  [[nodiscard]] bool matches(const CArgument& argument) const { return matches_(argument); }

 private:
  using Matcher = std::function<bool(const CArgument&)>;

  static Matcher address(const void* pointer);
  static Matcher number(double value);
  static Matcher bytes(const void* data, std::size_t size);
  static Matcher any_twin(const ConvolutionDescriptor& convolution);

  template <class Given>
  static Matcher matcher(Given& given) {
    using T = std::remove_const_t<Given>;
    if constexpr (std::is_arithmetic_v<T>) {
      return number(static_cast<double>(given));
    } else if constexpr (std::is_enum_v<T>) {
      return number(static_cast<int>(given));
    } else if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
      return address(given);
    } else if constexpr (std::same_as<T, Absent> || std::same_as<T, std::nullopt_t>) {
      return address(nullptr);
    } else if constexpr (std::same_as<T, Somewhere>) {
      return [](const CArgument& argument) { return argument.pointer != nullptr; };
    } else if constexpr (std::same_as<T, Array>) {
      return address(given.ref().data());
    } else if constexpr (std::same_as<T, SizeOf>) {
      return number(given.array ? static_cast<double>(given.array->ref().size_in_bytes()) : 0);
    } else if constexpr (std::same_as<T, ConvolutionDescriptor>) {
      return any_twin(given);
    } else if constexpr (requires { given.exact_native(); }) {
      return address(given.exact_native());
    } else if constexpr (requires { given.native(); }) {
      return address(given.native());
    } else if constexpr (std::same_as<T, std::vector<TensorDescriptor>>) {
      std::vector<void*> natives;
      for (const TensorDescriptor& step : given) natives.push_back(step.exact_native());
      return matcher(natives);
    } else if constexpr (requires { given.data(); }) {
      return bytes(given.data(), given.size() * sizeof(given[0]));
    } else if constexpr (requires { given.value; }) {
      return bytes(&given.value, sizeof given.value);
    } else {
      return address(&given);
    }
  }

  Matcher matches_;
};

}  // namespace cudnnpp::test
