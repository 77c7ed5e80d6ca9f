#include <cmath>
#include <cudnnpp/cudnnpp.hpp>

#include "support/gpu.hpp"
#include "support/values.hpp"

using namespace cudnnpp;

using FirstExample = test::GpuTest;

TEST_F(FirstExample, RunsAsWritten) {
  const test::Values values = test::random_values(DataType::float32, std::size_t{8} * 32 * 32 * 64);
  const std::vector<float> host_values(values.begin(), values.end());

  Handle handle;
  TensorDescriptor images(DataType::float32, nhwc(8, 32, 32, 64));  // in the order the data lies
  DeviceBuffer<float> x(host_values), y(x.size());
  SoftmaxDescriptor softmax(SoftmaxAlgorithm::accurate, SoftmaxMode::channel);

  softmax_forward(handle, softmax, 1.0, images, x, 0.0, images, y);  // checked
  const std::vector<float> checked = y.to_host();
  y.zero();
  softmax_forward(handle, softmax, 1.0, images, x.data(), 0.0, images, y.data());  // raw

  test::Values expected(values.size());
  for (std::size_t pixel = 0; pixel < values.size(); pixel += 64) {
    double total = 0;
    for (std::size_t at = pixel; at < pixel + 64; ++at) total += std::exp(values[at]);
    for (std::size_t at = pixel; at < pixel + 64; ++at) expected[at] = std::exp(values[at]) / total;
  }
  EXPECT_TRUE(test::close_to({checked.begin(), checked.end()}, expected, 1e-5));
  EXPECT_EQ(y.to_host(), checked);
}
