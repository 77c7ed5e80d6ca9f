#include <cudnnpp/tensor.hpp>
#include <cudnnpp/thrust.hpp>

#include "support/gpu.hpp"

using Thrust = cudnnpp::test::GpuTest;

TEST_F(Thrust, ADeviceVectorIsACheckedBuffer) {
  thrust::device_vector<float> vector(4, 2);
  const cudnnpp::TensorDescriptor four(cudnnpp::DataType::float32, {4});
  scale_tensor(handle(), four, cudnnpp::view_of(vector), 3);
  EXPECT_EQ(cudnnpp::view_of(std::as_const(vector)).to_host(), std::vector<float>(4, 6));
  vector.pop_back();
  EXPECT_THROW(scale_tensor(handle(), four, cudnnpp::view_of(vector), 3), cudnnpp::Error);
}
