// What the convolution search chooses, against cuDNN's Find and against the graph API's plans.
#include <cudnnpp/cudnnpp.hpp>

#include "stopwatch.hpp"
#include "support/array.hpp"
#include "support/gpu.hpp"

using namespace cudnnpp;

namespace {

struct Layer {
  int side, in, out, window, stride;
};

// Every distinct convolution of ResNet-50 after the first.
constexpr std::array<Layer, 22> layers{{
    {56, 64, 64, 1, 1},    {56, 64, 64, 3, 1},    {56, 64, 256, 1, 1},    {56, 256, 64, 1, 1},
    {56, 256, 128, 1, 1},  {56, 128, 128, 3, 2},  {56, 256, 512, 1, 2},   {28, 128, 512, 1, 1},
    {28, 512, 128, 1, 1},  {28, 128, 128, 3, 1},  {28, 512, 256, 1, 1},   {28, 256, 256, 3, 2},
    {28, 512, 1024, 1, 2}, {14, 256, 1024, 1, 1}, {14, 1024, 256, 1, 1},  {14, 256, 256, 3, 1},
    {14, 1024, 512, 1, 1}, {14, 512, 512, 3, 2},  {14, 1024, 2048, 1, 2}, {7, 512, 2048, 1, 1},
    {7, 2048, 512, 1, 1},  {7, 512, 512, 3, 1},
}};

struct Memory {
  test::Stream stream;
  Handle handle{stream};
  test::Array x = test::Array::random(DataType::float16, std::size_t{32} * 56 * 56 * 256);
  test::Array w = test::Array::random(DataType::float16, std::size_t{512} * 512 * 9);
  test::Array y = test::Array::zeros(DataType::float16, x.initial().size());
  Workspace workspace = Workspace(std::size_t{1} << 30U);
};

using Name = BackendAttributeName;
using Type = BackendAttributeType;
using Kind = BackendDescriptorType;

/// Sets up a backend descriptor through the plain wrappers, so that the graph classes play no part.
class Builder {
 public:
  explicit Builder(Kind kind) : descriptor_(kind) {}

  template <class T>
  Builder& set(Name name, Type type, std::initializer_list<T> values) {
    backend_set_attribute(descriptor_, name, type, std::ssize(values), values.begin());
    return *this;
  }
  Builder& set(Name name, std::initializer_list<std::int64_t> values) {
    return set(name, Type::int64, values);
  }
  Builder& set(Name name, const BackendDescriptor& part) {
    return set(name, Type::backend_descriptor, {part.native()});
  }

  BackendDescriptor finish() {
    backend_finalize(descriptor_);
    return std::move(descriptor_);
  }

 private:
  BackendDescriptor descriptor_;
};

BackendDescriptor backend_tensor(std::int64_t id, const Shape& shape) {
  const Dims &dims = shape.dims(), &strides = shape.strides();
  return Builder(Kind::tensor_descriptor)
      .set(Name::tensor_data_type, Type::data_type, {CUDNN_DATA_HALF})
      .set(Name::tensor_dimensions, {dims[0], dims[3], dims[1], dims[2]})
      .set(Name::tensor_strides, {strides[0], strides[3], strides[1], strides[2]})
      .set(Name::tensor_unique_id, {id})
      .set(Name::tensor_byte_alignment, {16})
      .finish();
}

/// The time of the fastest of the first plans that the heuristics offer.
double best_plan_time(Memory& m, const Layer& layer, const std::array<Shape, 3>& shapes) {
  const auto x = backend_tensor(0, shapes[0]), w = backend_tensor(1, shapes[1]),
             y = backend_tensor(2, shapes[2]);
  const int pad = layer.window / 2;
  const auto conv =
      Builder(Kind::convolution_descriptor)
          .set(Name::convolution_comp_type, Type::data_type, {CUDNN_DATA_FLOAT})
          .set(Name::convolution_conv_mode, Type::convolution_mode, {CUDNN_CROSS_CORRELATION})
          .set(Name::convolution_spatial_dims, {2})
          .set(Name::convolution_pre_paddings, {pad, pad})
          .set(Name::convolution_post_paddings, {pad, pad})
          .set(Name::convolution_dilations, {1, 1})
          .set(Name::convolution_filter_strides, {layer.stride, layer.stride})
          .finish();
  const auto operation = Builder(Kind::operation_convolution_forward_descriptor)
                             .set(Name::operation_convolution_forward_x, x)
                             .set(Name::operation_convolution_forward_w, w)
                             .set(Name::operation_convolution_forward_y, y)
                             .set(Name::operation_convolution_forward_conv_desc, conv)
                             .set(Name::operation_convolution_forward_alpha, Type::float32, {1.0F})
                             .set(Name::operation_convolution_forward_beta, Type::float32, {0.0F})
                             .finish();
  const auto graph = Builder(Kind::operationgraph_descriptor)
                         .set(Name::operationgraph_ops, operation)
                         .set(Name::operationgraph_handle, Type::handle, {m.handle.native()})
                         .finish();
  const auto heuristics = Builder(Kind::engineheur_descriptor)
                              .set(Name::engineheur_operation_graph, graph)
                              .set(Name::engineheur_mode, Type::heur_mode, {CUDNN_HEUR_MODE_A})
                              .finish();
  const auto buffers = Builder(Kind::variant_pack_descriptor)
                           .set(Name::variant_pack_unique_ids, {0, 1, 2})
                           .set(Name::variant_pack_data_pointers, Type::void_ptr,
                                {m.x.ref().data(), m.w.ref().data(), m.y.ref().data()})
                           .set(Name::variant_pack_workspace, Type::void_ptr, {m.workspace.data()})
                           .finish();

  std::vector<BackendDescriptor> configs;
  std::array<cudnnBackendDescriptor_t, 6> natives{};
  for (auto& native : natives) native = configs.emplace_back(Kind::enginecfg_descriptor).native();
  const std::int64_t offered =
      backend_get_attribute(heuristics, Name::engineheur_results, Type::backend_descriptor,
                            std::ssize(natives), natives.data());
  double best = std::numeric_limits<double>::infinity();
  for (const auto& config : std::span(configs).first(std::min(offered, std::ssize(natives)))) {
    try {
      const auto plan = Builder(Kind::execution_plan_descriptor)
                            .set(Name::execution_plan_handle, Type::handle, {m.handle.native()})
                            .set(Name::execution_plan_engine_config, config)
                            .finish();
      best = std::min(
          best, bench::replay_time(m.stream, [&] { backend_execute(m.handle, plan, buffers); }));
    } catch (const NotSupported&) {
      continue;
    }
  }
  return best;
}

void measure(benchmark::State& state, int batch, const Layer& layer) {
  static Memory m;
  const TensorDescriptor x(DataType::float16, nhwc(batch, layer.side, layer.side, layer.in));
  const FilterDescriptor w(DataType::float16,
                           nhwc(layer.out, layer.window, layer.window, layer.in));
  const int pad = layer.window / 2;
  const ConvolutionDescriptor conv({.padding = {pad, pad}, .stride = {layer.stride, layer.stride}});
  const TensorDescriptor y(DataType::float16, get_convolution_nd_forward_output_dim(conv, x, w));

  const auto report = [&](const std::string& name, const Candidate<ConvolutionFwdAlgo>& winner) {
    const bench::Run run = [&] {
      convolution_forward(m.handle, 1.0, x, m.x.ref(), w, m.w.ref(), conv, winner, m.workspace, 0.0,
                          y, m.y.ref());
    };
    state.counters[name + "_us"] = bench::replay_time(m.stream, run);
    state.counters[name + "_eager_us"] = bench::wall_time(run, 20);
  };
  const auto search = [&](Clock clock) {
    return search_convolution_forward(m.handle, x, m.x.ref(), w, m.w.ref(), conv, y,
                                      {.clock = clock})
        .best();
  };
  report("search", search(Clock::device));
  report("back_to_back", search(Clock::back_to_back));
  // Find comes last, so that it too meets kernels that are already loaded.
  report("find", find_convolution_forward_algorithm_ex(m.handle, x, m.x.ref(), w, m.w.ref(), conv,
                                                       y, m.y.ref(), m.workspace)
                     .best());
  state.counters["plan_us"] = best_plan_time(m, layer, {x.shape(), w.shape(), y.shape()});
}

[[maybe_unused]] const bool added = [] {
  for (const int batch : {1, 32}) {
    for (const Layer& layer : layers) {
      std::string name = "convolution";
      for (const int value : {batch, layer.side, layer.in, layer.out, layer.window, layer.stride}) {
        name += "/" + std::to_string(value);
      }
      bench::add_once(name, [batch, &layer](auto& state) { measure(state, batch, layer); });
    }
  }
  return true;
}();

}  // namespace
