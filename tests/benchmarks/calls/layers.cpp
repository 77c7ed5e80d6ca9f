#include "harness.hpp"

using namespace cudnnpp;
using namespace cudnnpp::bench;

CUDNNPP_ALLOW_DEPRECATED_BEGIN

CALL_BENCHMARK(convolution) {
  const TensorDescriptor t = size.tensor();
  const FilterDescriptor w(DataType::float32, nchw(size.channels, size.channels, 3, 3));
  const ConvolutionDescriptor conv({.padding = {1, 1}, .allow_tf32 = true});
  auto* const native = conv.native_for(conv.math_type_for(DataType::float32));
  const auto algo = ConvolutionFwdAlgo::implicit_precomp_gemm;
  compare(
      state,
      [&] {
        return cudnnConvolutionForward(p.handle.native(), &one, t.native(), p.a.data(), w.native(),
                                       p.b.data(), native, to_c(algo), p.workspace.data(),
                                       p.workspace.size(), &zero, t.native(), p.f.data());
      },
      [&] {
        convolution_forward(p.handle, 1.0, t, p.a.data(), w, p.b.data(), conv, algo,
                            p.workspace.data(), p.workspace.size(), 0.0, t, p.f.data());
      },
      [&] {
        convolution_forward(p.handle, 1.0, t, p.a, w, p.b, conv, algo, p.workspace, 0.0, t, p.f);
      });
}

CALL_BENCHMARK(convolution_backward_filter) {
  const TensorDescriptor t = size.tensor();
  const FilterDescriptor w(DataType::float32, nchw(size.channels, size.channels, 3, 3));
  const ConvolutionDescriptor conv({.padding = {1, 1}, .allow_tf32 = true});
  auto* const native = conv.native_for(conv.math_type_for(DataType::float32));
  const auto algo = from_c(CUDNN_CONVOLUTION_BWD_FILTER_ALGO_1);
  compare(
      state,
      [&] {
        return cudnnConvolutionBackwardFilter(
            p.handle.native(), &one, t.native(), p.a.data(), t.native(), p.b.data(), native,
            to_c(algo), p.workspace.data(), p.workspace.size(), &zero, w.native(), p.f.data());
      },
      [&] {
        convolution_backward_filter(p.handle, 1.0, t, p.a.data(), t, p.b.data(), conv, algo,
                                    p.workspace.data(), p.workspace.size(), 0.0, w, p.f.data());
      },
      [&] {
        convolution_backward_filter(p.handle, 1.0, t, p.a, t, p.b, conv, algo, p.workspace, 0.0, w,
                                    p.f);
      });
}

CALL_BENCHMARK(rnn) {
  const RnnDescriptor lstm({.input_size = size.channels, .hidden_size = size.channels});
  const std::vector<int> host_lengths(size.batch, size.side);
  const RnnDataDescriptor t({.vector_size = size.channels, .seq_lengths = host_lengths});
  const TensorDescriptor h(DataType::float32, {1, size.batch, size.channels});
  const DeviceBuffer<int> lengths(host_lengths);
  compare(
      state,
      [&] {
        return cudnnRNNForward(p.handle.native(), lstm.native(), CUDNN_FWD_MODE_INFERENCE,
                               lengths.data(), t.native(), p.a.data(), t.native(), p.f.data(),
                               h.exact_native(), p.b.data(), p.d.data(), h.exact_native(),
                               p.b.data(), p.e.data(), p.c.size_in_bytes(), p.c.data(),
                               p.workspace.size(), p.workspace.data(), 0, nullptr);
      },
      [&] {
        rnn_forward(p.handle, lstm, ForwardMode::inference, lengths.data(), t, p.a.data(), t,
                    p.f.data(), h, p.b.data(), p.d.data(), h, p.b.data(), p.e.data(),
                    p.c.size_in_bytes(), p.c.data(), p.workspace.size(), p.workspace.data(), 0,
                    nullptr);
      },
      [&] {
        rnn_forward(p.handle, lstm, ForwardMode::inference, lengths, t, p.a, t, p.f, h, p.b, p.d, h,
                    p.b, p.e, p.c, p.workspace, std::nullopt);
      });
}

CALL_BENCHMARK(ctc) {
  const TensorDescriptor t(DataType::float32, {size.side, size.batch, size.channels});
  const CtcLossDescriptor ctc;
  const CtcLossAlgo algo = CtcLossAlgo::deterministic;
  const DeviceBuffer<int> ones(std::vector<int>(size.batch, 1));
  const DeviceBuffer<int> lengths(std::vector<int>(size.batch, size.side));
  compare(
      state,
      [&] {
        return cudnnCTCLoss_v8(p.handle.native(), to_c(algo), ctc.native(), t.exact_native(),
                               p.a.data(), ones.data(), ones.data(), lengths.data(), p.e.data(),
                               t.exact_native(), p.f.data(), p.workspace.size(),
                               p.workspace.data());
      },
      [&] {
        ctc_loss_v8(p.handle, algo, ctc, t, p.a.data(), ones.data(), ones.data(), lengths.data(),
                    p.e.data(), t, p.f.data(), p.workspace.size(), p.workspace.data());
      },
      [&] {
        ctc_loss_v8(p.handle, algo, ctc, t, p.a, ones, ones, lengths, p.e, t, p.f, p.workspace);
      });
}

CALL_BENCHMARK(attention) {
  const int width = size.channels;
  const AttnDescriptor attn({.n_heads = 2,
                             .q_size = width,
                             .k_size = width,
                             .v_size = width,
                             .q_proj_size = width / 2,
                             .k_proj_size = width / 2,
                             .v_proj_size = width / 2,
                             .o_proj_size = width,
                             .qo_max_seq_length = size.side,
                             .kv_max_seq_length = size.side,
                             .max_batch_size = size.batch});
  const SeqDataDescriptor t(
      {.time_steps = size.side, .batch_size = size.batch, .vector_size = width});
  const DeviceBuffer<int> lengths(std::vector<int>(size.batch, size.side));
  const std::vector<int> low(size.side, 0), high(size.side, size.side);
  const auto sizes = get_multi_head_attn_buffers(p.handle, attn, false);
  const auto weights = p.b.subview(0, sizes.weight_size_in_bytes / sizeof(float));
  compare(
      state,
      [&] {
        return cudnnMultiHeadAttnForward(
            p.handle.native(), attn.native(), -1, low.data(), high.data(), lengths.data(),
            lengths.data(), t.native(), p.a.data(), nullptr, t.native(), p.a.data(), t.native(),
            p.a.data(), t.native(), p.f.data(), weights.size_in_bytes(), weights.data(),
            p.workspace.size(), p.workspace.data(), 0, nullptr);
      },
      [&] {
        multi_head_attn_forward(p.handle, attn, -1, low, high, lengths.data(), lengths.data(), t,
                                p.a.data(), nullptr, t, p.a.data(), t, p.a.data(), t, p.f.data(),
                                weights.size_in_bytes(), weights.data(), p.workspace.size(),
                                p.workspace.data(), 0, nullptr);
      },
      [&] {
        multi_head_attn_forward(p.handle, attn, -1, low, high, lengths, lengths, t, p.a,
                                std::nullopt, t, p.a, t, p.a, t, p.f, weights, p.workspace,
                                std::nullopt);
      });
}

CUDNNPP_ALLOW_DEPRECATED_END
