#include <cuda_fp16.h>

#include "harness.hpp"

using namespace cudnnpp;
using namespace cudnnpp::bench;

CUDNNPP_ALLOW_DEPRECATED_BEGIN

CALL_BENCHMARK(lrn) {
  const TensorDescriptor t = size.tensor();
  const LrnDescriptor lrn;
  compare(
      state,
      [&] {
        return cudnnLRNCrossChannelForward(p.handle.native(), lrn.native(),
                                           CUDNN_LRN_CROSS_CHANNEL_DIM1, &one, t.native(),
                                           p.a.data(), &zero, t.native(), p.f.data());
      },
      [&](auto as) {
        lrn_cross_channel_forward(p.handle, lrn, LrnMode::cross_channel_dim1, 1.0, t, as(p.a), 0.0,
                                  t, as(p.f));
      });
}

CALL_BENCHMARK(divisive_normalization) {
  const TensorDescriptor t = size.tensor();
  const LrnDescriptor lrn(3);
  compare(
      state,
      [&] {
        return cudnnDivisiveNormalizationForward(
            p.handle.native(), lrn.native(), CUDNN_DIVNORM_PRECOMPUTED_MEANS, &one, t.native(),
            p.a.data(), p.b.data(), p.d.data(), p.e.data(), &zero, t.native(), p.f.data());
      },
      [&](auto as) {
        divisive_normalization_forward(p.handle, lrn, DivNormMode::precomputed_means, 1.0, t,
                                       as(p.a), as(p.b), as(p.d), as(p.e), 0.0, t, as(p.f));
      });
}

CALL_BENCHMARK(batch_norm) {
  const TensorDescriptor t = size.tensor();
  const BatchNormDescriptor norm;
  const TensorDescriptor stats = derive_bn_tensor_descriptor(t, norm);
  compare(
      state,
      [&] {
        return cudnnBatchNormalizationForwardInference(
            p.handle.native(), CUDNN_BATCHNORM_SPATIAL, &one, &zero, t.native(), p.a.data(),
            t.native(), p.f.data(), stats.native(), p.b.data(), p.b.data(), p.c.data(), p.c.data(),
            1e-5);
      },
      [&](auto as) {
        batch_normalization_forward_inference(p.handle, norm, 1.0, 0.0, t, as(p.a), t, as(p.f),
                                              stats, as(p.b), as(p.b), as(p.c), as(p.c));
      });
}

// The widest call: 13 buffers, with none left out.
CALL_BENCHMARK(batch_norm_backward_ex) {
  const TensorDescriptor t(DataType::float16,
                           nhwc(size.batch, size.side, size.side, size.channels));
  const BatchNormDescriptor norm(BatchNormMode::spatial_persistent, 1e-5,
                                 BatchNormOps::bn_add_activation);
  const ActivationDescriptor relu(ActivationMode::relu);
  const TensorDescriptor stats = derive_bn_tensor_descriptor(t, norm);
  const auto x = p.a.as<__half>(), dz = p.d.as<__half>(), dx = p.e.as<__half>();
  const auto in = p.b.view(), d_scale = p.f.view(), d_bias = p.f.subview(1024);
  compare(
      state,
      [&] {
        return cudnnBatchNormalizationBackwardEx(
            p.handle.native(), CUDNN_BATCHNORM_SPATIAL_PERSISTENT,
            CUDNN_BATCHNORM_OPS_BN_ADD_ACTIVATION, &one, &zero, &one, &zero, t.native(), x.data(),
            t.native(), x.data(), t.native(), x.data(), t.native(), dz.data(), t.native(),
            dx.data(), stats.native(), in.data(), in.data(), d_scale.data(), d_bias.data(), 1e-5,
            in.data(), in.data(), relu.native(), p.workspace.data(), p.workspace.size(),
            p.reserve.data(), p.reserve.size());
      },
      [&] {
        batch_normalization_backward_ex(p.handle, norm, 1.0, 0.0, 1.0, 0.0, t, x.data(), t,
                                        x.data(), t, x.data(), t, dz.data(), t, dx.data(), stats,
                                        in.data(), in.data(), d_scale.data(), d_bias.data(),
                                        in.data(), in.data(), relu, p.workspace.data(),
                                        p.workspace.size(), p.reserve.data(), p.reserve.size());
      },
      [&] {
        batch_normalization_backward_ex(p.handle, norm, 1.0, 0.0, 1.0, 0.0, t, x, t, x, t, x, t, dz,
                                        t, dx, stats, in, in, d_scale, d_bias, in, in, relu,
                                        p.workspace, p.reserve);
      });
}

CALL_BENCHMARK(normalization) {
  const TensorDescriptor t = size.tensor();
  const NormalizationDescriptor norm;
  const TensorDescriptor stats = derive_norm_tensor_descriptor(t, norm).mean_var_desc;
  compare(
      state,
      [&] {
        return cudnnNormalizationForwardInference(
            p.handle.native(), CUDNN_NORM_PER_CHANNEL, CUDNN_NORM_OPS_NORM,
            CUDNN_NORM_ALGO_STANDARD, &one, &zero, t.native(), p.a.data(), stats.native(),
            p.b.data(), p.b.data(), stats.native(), p.c.data(), p.c.data(), nullptr, nullptr,
            nullptr, t.native(), p.f.data(), 1e-5, 1);
      },
      [&] {
        normalization_forward_inference(p.handle, norm, 1.0, 0.0, t, p.a.data(), stats, p.b.data(),
                                        p.b.data(), stats, p.c.data(), p.c.data(), std::nullopt,
                                        nullptr, std::nullopt, t, p.f.data());
      },
      [&] {
        normalization_forward_inference(p.handle, norm, 1.0, 0.0, t, p.a, stats, p.b, p.b, stats,
                                        p.c, p.c, std::nullopt, std::nullopt, std::nullopt, t, p.f);
      });
}

CUDNNPP_ALLOW_DEPRECATED_END
