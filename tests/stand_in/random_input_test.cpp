// Random shapes, strides, types and buffer sizes, thrown at every checked operation.

#include <random>

#include "stand_in/fake/stand_in.hpp"
#include "support/table/table.hpp"

namespace cudnnpp::test {
namespace {

class Chance {
 public:
  bool one_in(unsigned odds) { return engine_() % odds == 0; }

  template <class T>
  T among(std::initializer_list<T> options) {
    return options.begin()[engine_() % options.size()];
  }

  std::int64_t number(unsigned usual) {
    if (!one_in(20)) return 1 + static_cast<std::int64_t>(engine_() % usual);
    return among<std::int64_t>({0, -1, 1 << 15, INT32_MAX, (1LL << 32) + 1, INT64_MAX, INT64_MIN});
  }

  DataType type() {
    return among({DataType::float32, DataType::float16, DataType::float64, DataType::int8,
                  DataType::int8x4, DataType::int32, raw_bytes, DataType{999}});
  }

  Shape shape() {
    Dims dims, strides;
    for (auto rank = one_in(3) ? engine_() % 10 : 4; rank > 0; --rank) {
      dims.push_back(number(3));
      strides.push_back(number(9));
    }
    const Shape packed(among({Layout::channels_first, Layout::channels_last, Layout::vectorized}),
                       dims);
    return one_in(2) ? packed : packed.with_strides(strides);
  }

  template <class Settings>
  Settings vary(Settings settings) {
    if (one_in(4)) settings.data_type = type();
    if constexpr (requires { settings.shape; }) {
      settings.shape = shape();
    } else {
      settings.vector_size = static_cast<int>(number(8));
      settings.seq_lengths.assign(engine_() % 4, static_cast<int>(number(5)));
    }
    return settings;
  }

 private:
  std::mt19937 engine_{1};
};

/// Plays a kernel: touches the last byte that the real cuDNN says each tensor or filter has.
std::optional<long> touch_buffers(const stand_in::Call& call) {
  for (std::size_t n = 1; n < call.arguments.size(); ++n) {
    const CArgument &before = call.arguments[n - 1], &data = call.arguments[n];
    const bool is_data = std::string_view(data.type).ends_with("void*") && data.pointer != nullptr;
    if (!is_data || std::string_view(data.name).starts_with("work") ||
        std::string_view(data.name) == "colBuffer")
      continue;
    std::size_t bytes = 0;
    if (std::string_view(before.type) == "cudnnTensorDescriptor_t") {
      cudnnGetTensorSizeInBytes(before.as<cudnnTensorStruct>(), &bytes);
    } else if (std::string_view(before.type) == "cudnnFilterDescriptor_t") {
      cudnnGetFilterSizeInBytes(before.as<cudnnFilterStruct>(), &bytes);
    }
    // cuDNN 7 overstates the size of a strided tensor.
    if (bytes > 0 && CUDNN_MAJOR > 7) data.as<volatile char>()[bytes - 1] = 0;
  }
  return std::nullopt;
}

bool succeeds(Invocation& invocation, Chance& chance) {
  std::deque<Workspace> allocations;
  std::vector<std::function<void()>> undo;
  bool succeeded = true;
  try {
    const auto odds =
        static_cast<unsigned>(invocation.descriptors.size() + invocation.buffers.size());
    for (const DataDescriptor& each : invocation.descriptors) {
      if (!chance.one_in(odds / 2 + 1)) continue;
      std::visit(
          [&](auto* descriptor) {
            undo.emplace_back(
                [=, original = descriptor->settings()] { descriptor->set(original); });
            descriptor->set(chance.vary(descriptor->settings()));
          },
          each);
    }
    for (Buffer* buffer : invocation.buffers) {
      const std::size_t bytes = buffer->ref().size_in_bytes();
      const bool odd = chance.one_in(2 * odds);
      Workspace& memory = allocations.emplace_back(odd ? bytes * chance.among({0, 1, 2, 3}) / 3
                                                       : bytes * chance.among({1, 4}));
      const DataType type = odd && chance.one_in(2) ? chance.type() : buffer->type();
      buffer->pose_as(BufferRef(memory).as(type, odd ? chance.among({0, 1, 16}) : 0));
    }
    invocation.call(Overload::checked);
  } catch (const Error&) {
    succeeded = false;
  }
  for (const auto& step : undo) step();
  for (Buffer* buffer : invocation.buffers) buffer->pose_as(std::nullopt);
  return succeeded;
}

TEST(RandomInput, EndsInSuccessOrAnError) {
  const Handle handle;
  Chance chance;
  int cases = 0, successes = 0;
  for (const Row& row : all_rows()) {
    row.examine(handle, [&](Invocation& invocation) {
      const stand_in::Recording recording(touch_buffers);
      for (int trial = 0; trial < 200; ++trial, ++cases)
        successes += succeeds(invocation, chance) ? 1 : 0;
    });
  }
  std::cout << successes << " of " << cases << " cases succeeded\n";
  EXPECT_GE(3 * successes, cases);
  EXPECT_LT(3 * successes, 2 * cases);
}

}  // namespace
}  // namespace cudnnpp::test
