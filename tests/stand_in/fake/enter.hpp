#pragma once

#include "stand_in/fake/stand_in.hpp"

namespace stand_in {

enum class Mode { real, fake };

template <class T>
struct Named {
  const char* name;
  const char* type;
  T value;

  [[nodiscard]] CArgument erased() const {
    if constexpr (std::is_pointer_v<T>) {
      return {name, type, reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(value)), 0,
              true};
    } else if constexpr (std::is_enum_v<T>) {
      return {name, type, nullptr, static_cast<double>(std::bit_cast<int>(value))};
    } else if constexpr (std::is_class_v<T>) {
      return {name, type, const_cast<T*>(&value), 0, true};
    } else {
      return {name, type, nullptr, static_cast<double>(value)};
    }
  }
};

template <class T>
Named(const char*, const char*, T) -> Named<T>;

/// Records and fakes a call. With no result, it is for the real library.
std::optional<long> intercept(const Call& call, Mode mode);

/// While this lives, what cuDNN calls of itself goes straight back to it.
struct RealCall {
  explicit RealCall(const char* function);
  RealCall(const RealCall&) = delete;
  RealCall& operator=(const RealCall&) = delete;
  ~RealCall();

  void* address;
};

template <class Function, class... T>
auto enter(const char* function, Mode mode, const Named<T>&... arguments) {
  using Result = std::invoke_result_t<Function, T...>;
  const std::array<CArgument, sizeof...(T)> erased{arguments.erased()...};
  const std::optional<long> result = intercept({function, erased}, mode);
  if constexpr (std::is_enum_v<Result> || std::is_integral_v<Result>) {
    if (result) return static_cast<Result>(*result);
  }
  const RealCall real(function);
  return reinterpret_cast<Function*>(real.address)(arguments.value...);
}

}  // namespace stand_in
