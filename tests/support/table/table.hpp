#pragma once

// One call of every operation that takes a device buffer, with each buffer's type and size stated
// here by hand. The forwarding, refusal and memcheck tests all run over this table.

#include <deque>
#include <variant>

#include "support/c_argument.hpp"

namespace cudnnpp::test {

enum class Kind {
  described,  ///< Its type and size follow from the descriptors.
  typed,      ///< cuDNN is told its size. It has a type, or is raw bytes.
  scratch,    ///< cuDNN is told its size. Any type will do.
};

struct Buffer : Array {
  Buffer(Array array, std::string name, Kind kind)
      : Array(std::move(array)), name(std::move(name)), kind(kind) {}

  /// For a buffer that the host has no size for.
  Array& of_any_size() {
    has_size = false;
    return *this;
  }

  std::string name;
  Kind kind;
  bool has_size = true;
};

using DataDescriptor =
    std::variant<TensorDescriptor*, FilterDescriptor*, RnnDataDescriptor*, SeqDataDescriptor*>;

struct Invocation {
  std::string c_name;
  std::function<void(Overload)> call;
  std::vector<Buffer*> buffers;
  std::vector<DataDescriptor> descriptors;
  std::vector<Expected> c_arguments;
};

/// An argument that only C takes.
struct OnlyC {
  Expected value;
  [[nodiscard]] static std::tuple<> in_cpp() { return {}; }
};

/// An argument that only C++ takes.
template <class T>
struct OnlyCpp {
  const T& value;
  [[nodiscard]] std::tuple<const T&> in_cpp() const { return {value}; }
};

inline OnlyC in_c(Expected value) { return {std::move(value)}; }

template <class T>
OnlyCpp<T> in_cpp(const T& value) {
  return {value};
}

/// Holds a row's descriptors and buffers, and hands its call to a test.
class Trial {
 public:
  using Examine = std::function<void(Invocation&)>;

  Trial(const Handle& handle, std::string c_name, Examine examine)
      : handle(handle), c_name_(std::move(c_name)), examine_(std::move(examine)) {}

  TensorDescriptor& tensor(const Shape& shape, DataType type = DataType::float32);
  FilterDescriptor& filter(const Shape& shape, DataType type = DataType::float32);

  Array& data(const char* name, std::size_t count, DataType type = DataType::float32);
  Buffer& ints(const char* name, const std::vector<int>& values);
  Array& typed(const char* name, std::size_t count, DataType type = DataType::float32);
  Buffer& scratch(const char* name, std::size_t bytes);

  /// The arguments are in C's order. Buffers are passed as `Array`s.
  template <class Function, class... Arguments>
  void run(const Function& function, Arguments&&... arguments) {
    Invocation invocation{c_name_, {}, {}, {}, {}};
    invocation.call = [&](Overload overload) {
      static_cast<void>(call_overload(overload, function, as_plain(arguments)...));
    };
    (note(invocation, as_plain(arguments)), ...);
    examine_(invocation);
  }

  const Handle& handle;

 private:
  template <class T>
  static auto& as_plain(T& argument) {
    return static_cast<std::conditional_t<std::same_as<T, Buffer>, Array, T>&>(argument);
  }

  template <class T>
  static void note(Invocation& invocation, T& argument) {
    if constexpr (std::same_as<T, Array>) {
      invocation.buffers.push_back(&static_cast<Buffer&>(argument));
    } else if constexpr (std::constructible_from<DataDescriptor, T*>) {
      invocation.descriptors.emplace_back(&argument);
    }
    if constexpr (std::same_as<const T, const OnlyC>) {
      invocation.c_arguments.push_back(argument.value);
    } else if constexpr (!requires { argument.in_cpp(); }) {
      invocation.c_arguments.emplace_back(argument);
    }
  }

  std::string c_name_;
  Examine examine_;
  std::deque<TensorDescriptor> tensors_;
  std::deque<FilterDescriptor> filters_;
  std::deque<Buffer> buffers_;
};

struct Row {
  const char* c_name;
  void (*run)(Trial&);

  void examine(const Handle& handle, Trial::Examine how) const {
    Trial trial(handle, c_name, std::move(how));
    run(trial);
  }
};

using Rows = std::vector<Row>;

Rows elementwise_rows();
Rows normalization_rows();
Rows convolution_rows();
Rows sequence_rows();
Rows rnn_before_9_rows();
Rows streamed_rows();
Rows all_rows();

/// From 6 to 4, for the calls that cuDNN 9 removed.
RnnDescriptor small_lstm(const Handle& handle);

inline void PrintTo(const Row& row, std::ostream* out) { *out << row.c_name; }

/// 2 x 3 x 4 x 5 with a gap after the first image, so that it spans 120 + gap elements.
inline Shape gapped(int gap) { return strided({2, 3, 4, 5}, {60 + gap, 20, 5, 1}); }

/// Expects the checked overload to refuse each buffer when it is short, mistyped or misaligned.
/// Sizes that cuDNN is told are tried only if it is the real one.
void expect_refusals(Invocation& invocation, bool is_real_cudnn);

}  // namespace cudnnpp::test
