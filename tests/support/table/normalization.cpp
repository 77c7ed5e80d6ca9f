#include "support/table/table.hpp"

namespace cudnnpp::test {
namespace {

constexpr DataType half = DataType::float16;
constexpr double epsilon = 0.125;
const Shape images = nchw(2, 3, 4, 5);
const Shape per_channel = nchw(1, 3, 1, 1);
// The fused calls want float16 with channels last. Their statistics are float32.
const Shape fused_images = nhwc(4, 5, 3, 8);
const Shape fused_channels = nhwc(1, 1, 1, 8);

void lrn_fwd(Trial& t) {
  t.run(OVERLOADS(lrn_cross_channel_forward), t.handle, LrnDescriptor(3),
        LrnMode::cross_channel_dim1, 2.0, t.tensor(gapped(4)), t.data("x", 124), 3.0,
        t.tensor(gapped(4)), t.data("y", 124));
}

void lrn_bwd(Trial& t) {
  t.run(OVERLOADS(lrn_cross_channel_backward), t.handle, LrnDescriptor(3),
        LrnMode::cross_channel_dim1, 2.0, t.tensor(images), t.data("y", 120), t.tensor(images),
        t.data("dy", 120), t.tensor(images), t.data("x", 120), 3.0, t.tensor(images),
        t.data("dx", 120));
}

void divisive_fwd(Trial& t) {
  t.run(OVERLOADS(divisive_normalization_forward), t.handle, LrnDescriptor(3),
        DivNormMode::precomputed_means, 2.0, t.tensor(images), t.data("x", 120),
        t.data("means", 120), t.data("temp", 120), t.data("temp2", 120), 3.0, t.tensor(images),
        t.data("y", 120));
}

void divisive_bwd(Trial& t) {
  t.run(OVERLOADS(divisive_normalization_backward), t.handle, LrnDescriptor(3),
        DivNormMode::precomputed_means, 2.0, t.tensor(images), t.data("x", 120),
        t.data("means", 120), t.data("dy", 120), t.data("temp", 120), t.data("temp2", 120), 3.0,
        t.tensor(images), t.data("dx", 120), t.data("d_means", 120));
}

const BatchNormDescriptor spatial(BatchNormMode::spatial, epsilon);
const BatchNormDescriptor fused(BatchNormMode::spatial_persistent, epsilon,
                                BatchNormOps::bn_add_activation);

void batch_norm_inference(Trial& t) {
  t.run(OVERLOADS(batch_normalization_forward_inference), t.handle, in_cpp(spatial),
        in_c(CUDNN_BATCHNORM_SPATIAL), 2.0, 3.0, t.tensor(images, half), t.data("x", 120, half),
        t.tensor(images, half), t.data("y", 120, half), t.tensor(per_channel),
        t.data("bn_scale", 3), t.data("bn_bias", 3), t.data("estimated_mean", 3),
        t.data("estimated_variance", 3), in_c(epsilon));
}

void batch_norm_training(Trial& t) {
  t.run(OVERLOADS(batch_normalization_forward_training), t.handle, in_cpp(spatial),
        in_c(CUDNN_BATCHNORM_SPATIAL), 2.0, 3.0, t.tensor(gapped(4)), t.data("x", 124),
        t.tensor(gapped(8)), t.data("y", 128), t.tensor(per_channel), t.data("bn_scale", 3),
        t.data("bn_bias", 3), 0.25, t.data("result_running_mean", 3),
        t.data("result_running_variance", 3), in_c(epsilon), t.data("result_save_mean", 3),
        t.data("result_save_inv_variance", 3));
}

void batch_norm_bwd(Trial& t) {
  t.run(OVERLOADS(batch_normalization_backward), t.handle, in_cpp(spatial),
        in_c(CUDNN_BATCHNORM_SPATIAL), 2.0, 3.0, 4.0, 5.0, t.tensor(images), t.data("x", 120),
        t.tensor(images), t.data("dy", 120), t.tensor(images), t.data("dx", 120),
        t.tensor(per_channel), t.data("bn_scale", 3), t.data("d_bn_scale_result", 3),
        t.data("d_bn_bias_result", 3), in_c(epsilon), t.data("saved_mean", 3),
        t.data("saved_inv_variance", 3));
}

/// What the fused calls share. Each descriptor is an object of its own.
struct Fused {
  Trial& t;
  ActivationDescriptor relu{ActivationMode::relu};
  TensorDescriptor& x = t.tensor(fused_images, half);
  TensorDescriptor& y = t.tensor(fused_images, half);
  TensorDescriptor& z = t.tensor(fused_images, half);
  TensorDescriptor& dx = t.tensor(fused_images, half);
  TensorDescriptor& dy = t.tensor(fused_images, half);
  TensorDescriptor& scale = t.tensor(fused_channels);
  TensorDescriptor& mean = t.tensor(fused_channels);

  Array& image(const char* name) const { return t.data(name, 480, half); }
  Array& channels(const char* name) const { return t.data(name, 8); }
};

Buffer& batch_norm_reserve(const Fused& f) {
  return f.t.scratch("reserve_space", get_batch_normalization_training_ex_reserve_space_size(
                                          f.t.handle, fused, f.relu, f.x));
}

void batch_norm_training_ex(Trial& t) {
  const Fused f{t};
  auto& workspace =
      t.scratch("workspace", get_batch_normalization_forward_training_ex_workspace_size(
                                 t.handle, fused, f.x, f.z, f.y, f.scale, f.relu));
  auto& reserve = batch_norm_reserve(f);
  t.run(OVERLOADS(batch_normalization_forward_training_ex), t.handle, in_cpp(fused),
        in_c(CUDNN_BATCHNORM_SPATIAL_PERSISTENT), in_c(CUDNN_BATCHNORM_OPS_BN_ADD_ACTIVATION), 1.0,
        0.0, f.x, f.image("x_data"), f.z, f.image("z_data"), f.y, f.image("y_data"), f.scale,
        f.channels("bn_scale"), f.channels("bn_bias"), 0.25, f.channels("result_running_mean"),
        f.channels("result_running_variance"), in_c(epsilon), f.channels("result_save_mean"),
        f.channels("result_save_inv_variance"), f.relu, workspace, size_of(workspace), reserve,
        size_of(reserve));
}

void batch_norm_bwd_ex(Trial& t) {
  const Fused f{t};
  auto& workspace =
      t.scratch("workspace", get_batch_normalization_backward_ex_workspace_size(
                                 t.handle, fused, f.x, f.y, f.dy, f.z, f.dx, f.scale, f.relu));
  auto& reserve = batch_norm_reserve(f);
  t.run(OVERLOADS(batch_normalization_backward_ex), t.handle, in_cpp(fused),
        in_c(CUDNN_BATCHNORM_SPATIAL_PERSISTENT), in_c(CUDNN_BATCHNORM_OPS_BN_ADD_ACTIVATION), 2.0,
        3.0, 4.0, 5.0, f.x, f.image("x_data"), f.y, f.image("y_data"), f.dy, f.image("dy_data"),
        f.z, f.image("dz_data"), f.dx, f.image("dx_data"), f.scale, f.channels("bn_scale_data"),
        f.channels("bn_bias_data"), f.channels("d_bn_scale_data"), f.channels("d_bn_bias_data"),
        in_c(epsilon), f.channels("saved_mean"), f.channels("saved_inv_variance"), f.relu,
        workspace, size_of(workspace), reserve, size_of(reserve));
}

#ifdef CUDNNPP_HAS_NORMALIZATION_BACKWARD
const NormalizationDescriptor norm(NormMode::per_channel, epsilon, NormOps::norm_add_activation,
                                   NormAlgo::persist);

Buffer& norm_reserve(const Fused& f) {
  return f.t.scratch("reserve_space",
                     get_normalization_training_reserve_space_size(f.t.handle, norm, f.relu, f.x));
}

void norm_inference(Trial& t) {
  const Fused f{t};
  t.run(OVERLOADS(normalization_forward_inference), t.handle,
        in_cpp(NormalizationDescriptor(NormMode::per_channel, epsilon)),
        in_c(CUDNN_NORM_PER_CHANNEL), in_c(CUDNN_NORM_OPS_NORM), in_c(CUDNN_NORM_ALGO_STANDARD),
        2.0, 3.0, f.x, f.image("x"), f.scale, f.channels("norm_scale"), f.channels("norm_bias"),
        f.mean, f.channels("estimated_mean"), f.channels("estimated_variance"), f.z, f.image("z"),
        f.relu, f.y, f.image("y"), in_c(epsilon), in_c(1));
}

void norm_training(Trial& t) {
  const Fused f{t};
  auto& workspace =
      t.scratch("workspace", get_normalization_forward_training_workspace_size(
                                 t.handle, norm, f.x, f.z, f.y, f.scale, f.relu, f.mean));
  auto& reserve = norm_reserve(f);
  t.run(OVERLOADS(normalization_forward_training), t.handle, in_cpp(norm),
        in_c(CUDNN_NORM_PER_CHANNEL), in_c(CUDNN_NORM_OPS_NORM_ADD_ACTIVATION),
        in_c(CUDNN_NORM_ALGO_PERSIST), 1.0, 0.0, f.x, f.image("x_data"), f.scale,
        f.channels("norm_scale"), f.channels("norm_bias"), 0.25, f.mean,
        f.channels("result_running_mean"), f.channels("result_running_variance"), in_c(epsilon),
        f.channels("result_save_mean"), f.channels("result_save_inv_variance"), f.relu, f.z,
        f.image("z_data"), f.y, f.image("y_data"), workspace, size_of(workspace), reserve,
        size_of(reserve), in_c(1));
}

void norm_bwd(Trial& t) {
  const Fused f{t};
  auto& workspace = t.scratch(
      "workspace", get_normalization_backward_workspace_size(t.handle, norm, f.x, f.y, f.dy, f.z,
                                                             f.dx, f.scale, f.relu, f.mean));
  auto& reserve = norm_reserve(f);
  t.run(OVERLOADS(normalization_backward), t.handle, in_cpp(norm), in_c(CUDNN_NORM_PER_CHANNEL),
        in_c(CUDNN_NORM_OPS_NORM_ADD_ACTIVATION), in_c(CUDNN_NORM_ALGO_PERSIST), 2.0, 3.0, 4.0, 5.0,
        f.x, f.image("x_data"), f.y, f.image("y_data"), f.dy, f.image("dy_data"), f.z,
        f.image("dz_data"), f.dx, f.image("dx_data"), f.scale, f.channels("norm_scale_data"),
        f.channels("norm_bias_data"), f.channels("d_norm_scale_data"),
        f.channels("d_norm_bias_data"), in_c(epsilon), f.mean, f.channels("saved_mean"),
        f.channels("saved_inv_variance"), f.relu, workspace, size_of(workspace), reserve,
        size_of(reserve), in_c(1));
}
#endif

}  // namespace

Rows normalization_rows() {
  return {
      {"cudnnLRNCrossChannelForward", lrn_fwd},
      {"cudnnLRNCrossChannelBackward", lrn_bwd},
      {"cudnnDivisiveNormalizationForward", divisive_fwd},
      {"cudnnDivisiveNormalizationBackward", divisive_bwd},
      {"cudnnBatchNormalizationForwardInference", batch_norm_inference},
      {"cudnnBatchNormalizationForwardTraining", batch_norm_training},
      {"cudnnBatchNormalizationBackward", batch_norm_bwd},
      {"cudnnBatchNormalizationForwardTrainingEx", batch_norm_training_ex},
      {"cudnnBatchNormalizationBackwardEx", batch_norm_bwd_ex},
#ifdef CUDNNPP_HAS_NORMALIZATION_BACKWARD
      {"cudnnNormalizationForwardInference", norm_inference},
      {"cudnnNormalizationForwardTraining", norm_training},
      {"cudnnNormalizationBackward", norm_bwd},
#endif
  };
}

}  // namespace cudnnpp::test
