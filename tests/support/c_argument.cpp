#include "support/c_argument.hpp"

#include <algorithm>

namespace cudnnpp::test {

Expected::Matcher Expected::address(const void* pointer) {
  return [=](const CArgument& given) { return given.is_pointer && given.pointer == pointer; };
}

// By address it is a scale factor, which is a float for the data that the cases use.
Expected::Matcher Expected::number(double value) {
  return [=](const CArgument& given) {
    if (!given.is_pointer) return given.number == value;
    return given.pointer != nullptr && *given.as<float>() == value;
  };
}

Expected::Matcher Expected::bytes(const void* data, std::size_t size) {
  const std::string copy(static_cast<const char*>(data), size);
  return [=](const CArgument& given) {
    return given.pointer != nullptr && std::memcmp(given.pointer, copy.data(), copy.size()) == 0;
  };
}

Expected::Matcher Expected::any_twin(const ConvolutionDescriptor& convolution) {
  return [&convolution](const CArgument& given) {
    return std::ranges::any_of(enum_table<MathType>().entries, [&](const EnumEntry& math) {
      return given.pointer == convolution.native_for(static_cast<MathType>(math.value));
    });
  };
}

}  // namespace cudnnpp::test
