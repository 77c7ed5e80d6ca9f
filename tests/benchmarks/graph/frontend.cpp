#include <cudnn_frontend.h>

#include "contender.hpp"

namespace {

namespace fe = cudnn_frontend;

void check(fe::error_t status) {
  if (status.is_bad()) throw std::runtime_error(status.get_message());
}

fe::graph::Tensor_attributes channels_last(std::int64_t uid, std::int64_t count,
                                           std::int64_t channels, std::int64_t size) {
  return fe::graph::Tensor_attributes()
      .set_uid(uid)
      .set_dim({count, channels, size, size})
      .set_stride({channels * size * size, 1, channels * size, channels});
}

}  // namespace

std::function<void()> plan_with_frontend(cudnnHandle_t handle, const Problem& problem,
                                         const Addresses& addresses) {
  const auto [batch, size, channels, filters, taps] = problem;
  auto graph = std::make_shared<fe::graph::Graph>();
  graph->set_io_data_type(fe::DataType_t::HALF).set_compute_data_type(fe::DataType_t::FLOAT);
  const auto geometry = fe::graph::Conv_fprop_attributes()
                            .set_padding({taps / 2, taps / 2})
                            .set_stride({1, 1})
                            .set_dilation({1, 1});
  graph
      ->conv_fprop(graph->tensor(channels_last(1, batch, channels, size)),
                   graph->tensor(channels_last(2, filters, channels, taps)), geometry)
      ->set_output(true)
      .set_uid(3);
  check(graph->build(handle, {fe::HeurMode_t::A}));

  std::unordered_map<std::int64_t, void*> pointers{
      {1, addresses.x}, {2, addresses.w}, {3, addresses.y}};
  return [=, workspace = addresses.workspace]() mutable {
    check(graph->execute(handle, pointers, workspace));
  };
}
