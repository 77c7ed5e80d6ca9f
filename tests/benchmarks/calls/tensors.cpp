#include "harness.hpp"

using namespace cudnnpp;
using namespace cudnnpp::bench;

CUDNNPP_ALLOW_DEPRECATED_BEGIN

CALL_BENCHMARK(softmax) {
  const TensorDescriptor t = size.tensor();
  const SoftmaxDescriptor softmax;
  compare(
      state,
      [&] {
        return cudnnSoftmaxForward(p.handle.native(), CUDNN_SOFTMAX_ACCURATE,
                                   CUDNN_SOFTMAX_MODE_CHANNEL, &one, t.native(), p.a.data(), &zero,
                                   t.native(), p.f.data());
      },
      [&](auto as) { softmax_forward(p.handle, softmax, 1.0, t, as(p.a), 0.0, t, as(p.f)); });
}

CALL_BENCHMARK(activation) {
  const TensorDescriptor t = size.tensor();
  const ActivationDescriptor relu(ActivationMode::relu);
  compare(
      state,
      [&] {
        return cudnnActivationForward(p.handle.native(), relu.native(), &one, t.native(),
                                      p.a.data(), &zero, t.native(), p.f.data());
      },
      [&](auto as) { activation_forward(p.handle, relu, 1.0, t, as(p.a), 0.0, t, as(p.f)); });
}

CALL_BENCHMARK(scale_tensor) {
  const TensorDescriptor t = size.tensor();
  const float minus_one = -1;
  compare(
      state,
      [&] { return cudnnScaleTensor(p.handle.native(), t.native(), p.f.data(), &minus_one); },
      [&](auto as) { scale_tensor(p.handle, t, as(p.f), -1.0); });
}

CALL_BENCHMARK(add_tensor) {
  const TensorDescriptor t = size.tensor();
  const TensorDescriptor bias(DataType::float32, nchw(1, size.channels, 1, 1));
  compare(
      state,
      [&] {
        return cudnnAddTensor(p.handle.native(), &one, bias.native(), p.a.data(), &one, t.native(),
                              p.f.data());
      },
      [&](auto as) { add_tensor(p.handle, 1.0, bias, as(p.a), 1.0, t, as(p.f)); });
}

CALL_BENCHMARK(op_tensor) {
  const TensorDescriptor t = size.tensor();
  const OpTensorDescriptor mul(OpTensorOp::mul);
  compare(
      state,
      [&] {
        return cudnnOpTensor(p.handle.native(), mul.native(), &one, t.native(), p.a.data(), &one,
                             t.native(), p.b.data(), &zero, t.native(), p.f.data());
      },
      [&](auto as) {
        op_tensor(p.handle, mul, 1.0, t, as(p.a), 1.0, t, as(p.b), 0.0, t, as(p.f));
      });
}

CALL_BENCHMARK(transform) {
  const TensorDescriptor t = size.tensor();
  const TensorDescriptor last(DataType::float32,
                              nhwc(size.batch, size.side, size.side, size.channels));
  compare(
      state,
      [&] {
        return cudnnTransformTensor(p.handle.native(), &one, t.native(), p.a.data(), &zero,
                                    last.native(), p.f.data());
      },
      [&](auto as) { transform_tensor(p.handle, 1.0, t, as(p.a), 0.0, last, as(p.f)); });
}

CALL_BENCHMARK(reduce) {
  const TensorDescriptor t = size.tensor();
  const TensorDescriptor sums(DataType::float32, nchw(size.batch, size.channels, 1, 1));
  const ReduceTensorDescriptor add(ReduceTensorOp::add);
  compare(
      state,
      [&] {
        return cudnnReduceTensor(p.handle.native(), add.native(), nullptr, 0, p.workspace.data(),
                                 p.workspace.size(), &one, t.native(), p.a.data(), &zero,
                                 sums.native(), p.f.data());
      },
      [&] {
        reduce_tensor(p.handle, add, nullptr, 0, p.workspace.data(), p.workspace.size(), 1.0, t,
                      p.a.data(), 0.0, sums, p.f.data());
      },
      [&] {
        reduce_tensor(p.handle, add, std::nullopt, p.workspace, 1.0, t, p.a, 0.0, sums, p.f);
      });
}

CALL_BENCHMARK(pooling) {
  const TensorDescriptor t = size.tensor();
  const PoolingDescriptor max(PoolingMode::max, {2, 2}, {0, 0}, {2, 2});
  const TensorDescriptor y(DataType::float32, get_pooling_nd_forward_output_dim(max, t));
  compare(
      state,
      [&] {
        return cudnnPoolingForward(p.handle.native(), max.native(), &one, t.native(), p.a.data(),
                                   &zero, y.native(), p.f.data());
      },
      [&](auto as) { pooling_forward(p.handle, max, 1.0, t, as(p.a), 0.0, y, as(p.f)); });
}

CALL_BENCHMARK(dropout) {
  const TensorDescriptor t = size.tensor();
  static const DropoutDescriptor half(p.handle, 0.5F);
  compare(
      state,
      [&] {
        return cudnnDropoutForward(p.handle.native(), half.native(), t.native(), p.a.data(),
                                   t.native(), p.f.data(), p.reserve.data(), p.reserve.size());
      },
      [&] {
        dropout_forward(p.handle, half, t, p.a.data(), t, p.f.data(), p.reserve.data(),
                        p.reserve.size());
      },
      [&] { dropout_forward(p.handle, half, t, p.a, t, p.f, p.reserve); });
}

CALL_BENCHMARK(spatial_transformer) {
  const TensorDescriptor t = size.tensor();
  const SpatialTransformerDescriptor sampler(DataType::float32, size.shape());
  compare(
      state,
      [&] {
        return cudnnSpatialTfSamplerForward(p.handle.native(), sampler.native(), &one, t.native(),
                                            p.a.data(), p.b.data(), &zero, t.native(), p.f.data());
      },
      [&](auto as) {
        spatial_tf_sampler_forward(p.handle, sampler, 1.0, t, as(p.a), as(p.b), 0.0, t, as(p.f));
      });
}

CUDNNPP_ALLOW_DEPRECATED_END
