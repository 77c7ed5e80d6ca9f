// One convolution through cudnn-frontend.
#include <cudnn_frontend.h>

namespace fe = cudnn_frontend;

bool convolve(cudnnHandle_t handle, void* x, void* w, void* y, void* workspace) {
  fe::graph::Graph graph;
  graph.set_io_data_type(fe::DataType_t::HALF).set_compute_data_type(fe::DataType_t::FLOAT);
  const auto channels_last = [&](std::int64_t count, std::int64_t side) {
    return graph.tensor(fe::graph::Tensor_attributes()
                            .set_dim({count, 64, side, side})
                            .set_stride({side * side * 64, 1, side * 64, 64}));
  };
  const auto images = channels_last(8, 56);
  const auto filters = channels_last(64, 3);
  const auto result = graph.conv_fprop(
      images, filters,
      fe::graph::Conv_fprop_attributes().set_padding({1, 1}).set_stride({1, 1}).set_dilation(
          {1, 1}));
  result->set_output(true);
  if (graph.build(handle, {fe::HeurMode_t::A}).is_bad()) return false;
  std::unordered_map<std::shared_ptr<fe::graph::Tensor_attributes>, void*> buffers{
      {images, x}, {filters, w}, {result, y}};
  return graph.execute(handle, buffers, workspace).is_good();
}
