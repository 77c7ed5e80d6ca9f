#include "support/table/table.hpp"

namespace cudnnpp::test {
namespace {

const Shape images = nchw(2, 3, 4, 5);

void set(Trial& t) {
  t.run(OVERLOADS(set_tensor), t.handle, t.tensor(gapped(8)), t.data("y", 128), 2.0);
}

void scale(Trial& t) {
  t.run(OVERLOADS(scale_tensor), t.handle, t.tensor(gapped(8)), t.data("y", 128), 2.0);
}

void add(Trial& t) {
  t.run(OVERLOADS(add_tensor), t.handle, 2.0, t.tensor(nchw(1, 3, 1, 1)), t.data("a", 3), 3.0,
        t.tensor(gapped(8)), t.data("c", 128));
}

void op(Trial& t) {
  t.run(OVERLOADS(op_tensor), t.handle, OpTensorDescriptor(OpTensorOp::mul), 2.0,
        t.tensor(gapped(4)), t.data("a", 124), 3.0, t.tensor(nchw(1, 3, 1, 5)), t.data("b", 15),
        4.0, t.tensor(gapped(8)), t.data("c", 128));
}

void reduce(Trial& t) {
  const ReduceTensorDescriptor largest(
      {.op = ReduceTensorOp::max, .indices = ReduceTensorIndices::flattened_indices});
  auto& a = t.tensor(nchw(2, 3, 40, 50));
  auto& c = t.tensor(nchw(2, 3, 1, 1));
  auto& indices = t.typed("indices", 6, DataType::int32);
  auto& workspace = t.scratch("workspace", get_reduction_workspace_size(t.handle, largest, a, c));
  t.run(OVERLOADS(reduce_tensor), t.handle, largest, indices, size_of(indices), workspace,
        size_of(workspace), 2.0, a, t.data("a", 12000), 3.0, c, t.data("c", 6));
}

void transform(Trial& t) {
  t.run(OVERLOADS(transform_tensor), t.handle, 2.0, t.tensor(gapped(8)), t.data("x", 128), 3.0,
        t.tensor(nhwc(2, 4, 5, 3), DataType::float16), t.data("y", 120, DataType::float16));
}

void transform_ex(Trial& t) {
  t.run(OVERLOADS(transform_tensor_ex), t.handle,
        TensorTransformDescriptor(TensorFormat::nhwc, {0, 0, 1, 0}, {0, 1, 0, 2}), 2.0,
        t.tensor(images), t.data("src_data", 120), 0.0, t.tensor(nhwc(2, 5, 7, 4)),
        t.data("dest_data", 280));
}

void transform_a_filter(Trial& t) {
  t.run(OVERLOADS(transform_filter), t.handle,
        TensorTransformDescriptor(TensorFormat::nhwc, {0, 0, 0, 0}, {0, 1, 0, 0}), 2.0,
        t.filter(images), t.data("src_data", 120), 0.0, t.filter(nhwc(2, 4, 5, 4)),
        t.data("dest_data", 160));
}

void softmax_fwd(Trial& t) {
  t.run(OVERLOADS(softmax_forward), t.handle,
        in_cpp(SoftmaxDescriptor(SoftmaxAlgorithm::log, SoftmaxMode::channel)),
        in_c(CUDNN_SOFTMAX_LOG), in_c(CUDNN_SOFTMAX_MODE_CHANNEL), 2.0, t.tensor(gapped(4)),
        t.data("x", 124), 3.0, t.tensor(gapped(8)), t.data("y", 128));
}

void softmax_bwd(Trial& t) {
  t.run(OVERLOADS(softmax_backward), t.handle,
        in_cpp(SoftmaxDescriptor(SoftmaxAlgorithm::log, SoftmaxMode::channel)),
        in_c(CUDNN_SOFTMAX_LOG), in_c(CUDNN_SOFTMAX_MODE_CHANNEL), 2.0, t.tensor(gapped(4)),
        t.data("y", 124), t.tensor(gapped(4)), t.data("dy", 124), 3.0, t.tensor(gapped(8)),
        t.data("dx", 128));
}

void activation_fwd(Trial& t) {
  t.run(OVERLOADS(activation_forward), t.handle, ActivationDescriptor(ActivationMode::tanh), 2.0,
        t.tensor(gapped(4)), t.data("x", 124), 3.0, t.tensor(gapped(8)), t.data("y", 128));
}

void activation_bwd(Trial& t) {
  t.run(OVERLOADS(activation_backward), t.handle, ActivationDescriptor(ActivationMode::elu), 2.0,
        t.tensor(gapped(4)), t.data("y", 124), t.tensor(gapped(4)), t.data("dy", 124),
        t.tensor(gapped(4)), t.data("x", 124), 3.0, t.tensor(gapped(4)), t.data("dx", 124));
}

void pooling_fwd(Trial& t) {
  t.run(OVERLOADS(pooling_forward), t.handle, PoolingDescriptor(PoolingMode::max, {2, 1}), 2.0,
        t.tensor(images), t.data("x", 120), 3.0, t.tensor(nchw(2, 3, 2, 5)), t.data("y", 60));
}

void pooling_bwd(Trial& t) {
  const Shape pooled = nchw(2, 3, 2, 5);
  t.run(OVERLOADS(pooling_backward), t.handle, PoolingDescriptor(PoolingMode::max, {2, 1}), 2.0,
        t.tensor(pooled), t.data("y", 60), t.tensor(pooled), t.data("dy", 60), t.tensor(images),
        t.data("x", 120), 3.0, t.tensor(images), t.data("dx", 120));
}

template <bool Forward>
void dropout(Trial& t) {
  const DropoutDescriptor half(t.handle, 0.5F);
  auto& from = t.tensor(nchw(2, 3, 40, 5));
  auto& reserve = t.scratch("reserve_space", dropout_get_reserve_space_size(from));
  const auto function =
      std::get<Forward>(std::tuple(OVERLOADS(dropout_backward), OVERLOADS(dropout_forward)));
  t.run(function, t.handle, half, from, t.data(Forward ? "x" : "dy", 1200),
        t.tensor(nchw(2, 3, 40, 5)), t.data(Forward ? "y" : "dx", 1200), reserve, size_of(reserve));
}

// A 2 x 3 x 6 x 7 output has a grid of 2 * 6 * 7 * 2 = 168 values.
const Shape sampled = nchw(2, 3, 6, 7);

void grid_fwd(Trial& t) {
  t.run(OVERLOADS(spatial_tf_grid_generator_forward), t.handle,
        SpatialTransformerDescriptor(DataType::float32, sampled), t.data("theta", 12),
        t.data("grid", 168));
}

void grid_bwd(Trial& t) {
  t.run(OVERLOADS(spatial_tf_grid_generator_backward), t.handle,
        SpatialTransformerDescriptor(DataType::float32, sampled), t.data("dgrid", 168),
        t.data("dtheta", 12));
}

void sampler_fwd(Trial& t) {
  t.run(OVERLOADS(spatial_tf_sampler_forward), t.handle,
        SpatialTransformerDescriptor(DataType::float32, sampled), 2.0, t.tensor(images),
        t.data("x", 120), t.data("grid", 168), 3.0, t.tensor(sampled), t.data("y", 252));
}

void sampler_bwd(Trial& t) {
  t.run(OVERLOADS(spatial_tf_sampler_backward), t.handle,
        SpatialTransformerDescriptor(DataType::float32, sampled), 2.0, t.tensor(images),
        t.data("x", 120), 3.0, t.tensor(images), t.data("dx", 120), 4.0, t.tensor(sampled),
        t.data("dy", 252), t.data("grid", 168), 5.0, t.data("dgrid", 168));
}

}  // namespace

Rows elementwise_rows() {
  return {{"cudnnSetTensor", set},
          {"cudnnScaleTensor", scale},
          {"cudnnAddTensor", add},
          {"cudnnOpTensor", op},
          {"cudnnReduceTensor", reduce},
          {"cudnnTransformTensor", transform},
          {"cudnnTransformTensorEx", transform_ex},
          {"cudnnTransformFilter", transform_a_filter},
          {"cudnnSoftmaxForward", softmax_fwd},
          {"cudnnSoftmaxBackward", softmax_bwd},
          {"cudnnActivationForward", activation_fwd},
          {"cudnnActivationBackward", activation_bwd},
          {"cudnnPoolingForward", pooling_fwd},
          {"cudnnPoolingBackward", pooling_bwd},
          {"cudnnDropoutForward", dropout<true>},
          {"cudnnDropoutBackward", dropout<false>},
          {"cudnnSpatialTfGridGeneratorForward", grid_fwd},
          {"cudnnSpatialTfGridGeneratorBackward", grid_bwd},
          {"cudnnSpatialTfSamplerForward", sampler_fwd},
          {"cudnnSpatialTfSamplerBackward", sampler_bwd}};
}

}  // namespace cudnnpp::test
