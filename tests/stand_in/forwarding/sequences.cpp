#include "stand_in/forwarding/forwarding.hpp"

namespace cudnnpp::test {
namespace {

constexpr DataType half = DataType::float16;
constexpr DataType single = DataType::float32;
constexpr auto propagate = NanPropagation::propagate_nan;

#ifdef CUDNNPP_HAS_SET_RNN_DESCRIPTOR_V8
const RnnSettings small{.input_size = 2, .hidden_size = 3};

RnnSettings deep(const DropoutDescriptor& dropout) {
  return {.data_type = half,
          .input_size = 5,
          .hidden_size = 8,
          .num_layers = 7,
          .dir_mode = DirectionMode::bidirectional,
          .proj_size = 6,
          .bias_mode = RnnBiasMode::single_rec_bias,
          .dropout = dropout};
}

FORWARDS_LIFECYCLE(cudnnCreateRNNDescriptor, cudnnDestroyRNNDescriptor, (RnnDescriptor(small)))

FORWARDS(cudnnSetRNNDescriptor_v8) {
  RnnDescriptor d(small);
  const DropoutDescriptor dropout(f.handle, 0.5F);
  ARRIVE((d, CUDNN_RNN_ALGO_STANDARD, CUDNN_LSTM, CUDNN_RNN_SINGLE_REC_BIAS, CUDNN_BIDIRECTIONAL,
          CUDNN_LINEAR_INPUT, CUDNN_DATA_HALF, CUDNN_DATA_FLOAT, CUDNN_TENSOR_OP_MATH, 5, 8, 6, 7,
          dropout, CUDNN_RNN_PADDED_IO_ENABLED),
         d.set(deep(dropout)));
}

FORWARDS(cudnnGetRNNDescriptor_v8) {
  const DropoutDescriptor dropout(f.handle, 0.5F);
  const RnnDescriptor d(deep(dropout));
  EXPECT_THAT(
      ARRIVE((d, out, out, out, out, out, out, out, out, out, out, out, out, out, out), d.get_v8()),
      FieldsAre(RnnAlgo::standard, RnnMode::lstm, RnnBiasMode::single_rec_bias,
                DirectionMode::bidirectional, RnnInputMode::linear_input, half, single,
                MathType::tensor_op_math, 5, 8, 6, 7, dropout.native(), 1U));
}

FORWARDS(cudnnRNNSetClip_v8) {
  RnnDescriptor d(small);
  ARRIVE((d, CUDNN_RNN_CLIP_MINMAX, CUDNN_PROPAGATE_NAN, -2.0, 3.0),
         d.set_clip_v8(RnnClipMode::minmax, propagate, -2, 3));
  EXPECT_EQ(d.rclip(), 3);
}

FORWARDS(cudnnRNNGetClip_v8) {
  RnnDescriptor d(small);
  d.set_clip_v8(RnnClipMode::minmax, propagate, -2, 3);
  EXPECT_THAT(ARRIVE((d, out, out, out, out), d.get_clip_v8()),
              FieldsAre(RnnClipMode::minmax, propagate, -2, 3));
}

FORWARDS(cudnnBuildRNNDynamic) {
  RnnDescriptor d(small);
  ARRIVE((f.handle, d, 9), build_rnn_dynamic(f.handle, d, 9));
}

FORWARDS(cudnnGetRNNTempSpaceSizes) {
  const RnnDescriptor d(small);
  const RnnDataDescriptor x({.vector_size = 2, .seq_lengths = {4}});
  EXPECT_THAT(ARRIVE((f.handle, d, CUDNN_FWD_MODE_TRAINING, x, out, out),
                     get_rnn_temp_space_sizes(f.handle, d, ForwardMode::training, x)),
              FieldsAre(fake_size(4), fake_size(5)));
}

FORWARDS(cudnnGetRNNWeightSpaceSize) {
  const RnnDescriptor d(small);
  EXPECT_EQ(ARRIVE((f.handle, d, out), get_rnn_weight_space_size(f.handle, d)), fake_size(2));
}
#endif

#ifdef CUDNNPP_HAS_RNN_SET_CLIP_V9
FORWARDS(cudnnRNNSetClip_v9) {
  RnnDescriptor d(small);
  ARRIVE((d, CUDNN_RNN_CLIP_MINMAX, -2.0, 3.0), d.set_clip_v9(RnnClipMode::minmax, -2, 3));
}

FORWARDS(cudnnRNNGetClip_v9) {
  RnnDescriptor d(small);
  d.set_clip_v9(RnnClipMode::minmax, -2, 3);
  EXPECT_THAT(ARRIVE((d, out, out, out), d.get_clip_v9()), FieldsAre(RnnClipMode::minmax, -2, 3));
}
#endif

constexpr auto packed = RnnDataLayout::seq_major_packed;

FORWARDS_LIFECYCLE(cudnnCreateRNNDataDescriptor, cudnnDestroyRNNDataDescriptor,
                   (RnnDataDescriptor({.vector_size = 2, .seq_lengths = {4, 3}})))

FORWARDS(cudnnSetRNNDataDescriptor) {
  RnnDataDescriptor d({.vector_size = 2, .seq_lengths = {4}});
  const Pointee<std::uint16_t> one_and_a_half{0x3e00};
  ARRIVE((d, CUDNN_DATA_HALF, CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED, 6, 3, 7, Ints{6, 5, 4},
          one_and_a_half),
         d.set({.data_type = half,
                .layout = packed,
                .vector_size = 7,
                .seq_lengths = {6, 5, 4},
                .padding_fill = 1.5}));
}

FORWARDS(cudnnGetRNNDataDescriptor) {
  const RnnDataDescriptor d({.data_type = half,
                             .layout = packed,
                             .vector_size = 7,
                             .seq_lengths = {6},
                             .padding_fill = 1.5});
  EXPECT_THAT(ARRIVE((d, out, out, out, out, out, 1, out, out), d.get()),
              FieldsAre(half, packed, 6, 1, 7, Ints{6}, 1.5));
}

const SeqDataSettings sequences{.time_steps = 5, .batch_size = 2, .beam_size = 3, .vector_size = 7};
const std::vector c_axes{CUDNN_SEQDATA_BATCH_DIM, CUDNN_SEQDATA_BEAM_DIM, CUDNN_SEQDATA_TIME_DIM,
                         CUDNN_SEQDATA_VECT_DIM};

FORWARDS_LIFECYCLE(cudnnCreateSeqDataDescriptor, cudnnDestroySeqDataDescriptor,
                   (SeqDataDescriptor(sequences)))

FORWARDS(cudnnSetSeqDataDescriptor) {
  SeqDataDescriptor d(sequences);
  ARRIVE((d, CUDNN_DATA_FLOAT, 4, Ints{5, 2, 3, 7}, c_axes, 6, Ints(6, 5), nullptr),
         d.set(sequences));
}

FORWARDS(cudnnGetSeqDataDescriptor) {
  const SeqDataDescriptor d(
      {.data_type = half, .time_steps = 5, .batch_size = 1, .vector_size = 7, .seq_lengths = {3}});
  EXPECT_THAT(ARRIVE((d, out, out, 4, out, out, out, 1, out, out), d.get()),
              FieldsAre(half, Ints{5, 1, 1, 7}, sequences.axes, Ints{3}, 0));
}

// cuDNN 7, which has no cudnnRNNForward, refuses any dropout after attention.
#ifdef CUDNNPP_HAS_RNN_FORWARD
constexpr bool takes_post_dropout = true;
#else
constexpr bool takes_post_dropout = false;
#endif

AttnSettings attention(const Shared<DropoutDescriptor>& first = {},
                       const Shared<DropoutDescriptor>& second = {}) {
  return {.data_type = half,
          .n_heads = 3,
          .q_size = 4,
          .k_size = 5,
          .v_size = 6,
          .q_proj_size = 7,
          .k_proj_size = 7,
          .v_proj_size = 8,
          .o_proj_size = 9,
          .qo_max_seq_length = 10,
          .kv_max_seq_length = 11,
          .max_batch_size = 12,
          .max_beam_size = 13,
          .sm_scaler = 0.5,
          .attn_mode = attn_enable_proj_biases,
          .attn_dropout = first,
          .post_dropout = takes_post_dropout ? second : Shared<DropoutDescriptor>(),
          .compute_prec = half};
}

FORWARDS_LIFECYCLE(cudnnCreateAttnDescriptor, cudnnDestroyAttnDescriptor,
                   (AttnDescriptor(attention())))

FORWARDS(cudnnSetAttnDescriptor) {
  const DropoutDescriptor first(f.handle, 0.5F), second(f.handle, 0.5F);
  AttnDescriptor d(attention());
  const auto post = takes_post_dropout ? second.native() : nullptr;
  ARRIVE((d, 2, 3, 0.5, CUDNN_DATA_HALF, CUDNN_DATA_HALF, CUDNN_TENSOR_OP_MATH, first, post, 4, 5,
          6, 7, 7, 8, 9, 10, 11, 12, 13),
         d.set(attention(first, second)));
}

FORWARDS(cudnnGetAttnDescriptor) {
  const DropoutDescriptor first(f.handle, 0.5F), second(f.handle, 0.5F);
  const AttnDescriptor d(attention(first, second));
  const auto r = ARRIVE((d, out, out, out, out, out, out, out, out, out, out, out, out, out, out,
                         out, out, out, out, out),
                        d.get());
  EXPECT_EQ(std::tie(r.attn_mode, r.n_heads, r.sm_scaler, r.data_type, r.compute_prec, r.math_type,
                     r.attn_dropout, r.post_dropout),
            std::tuple(2U, 3, 0.5, half, half, MathType::tensor_op_math, first.native(),
                       takes_post_dropout ? second.native() : nullptr));
  EXPECT_EQ((Ints{r.q_size, r.k_size, r.v_size, r.q_proj_size, r.k_proj_size, r.v_proj_size,
                  r.o_proj_size, r.qo_max_seq_length, r.kv_max_seq_length, r.max_batch_size,
                  r.max_beam_size}),
            (Ints{4, 5, 6, 7, 7, 8, 9, 10, 11, 12, 13}));
}

FORWARDS(cudnnGetMultiHeadAttnBuffers) {
  const AttnDescriptor d(attention());
  EXPECT_THAT(ARRIVE((f.handle, d, out, out, out), get_multi_head_attn_buffers(f.handle, d)),
              FieldsAre(fake_size(2), fake_size(3), fake_size(4)));
  EXPECT_THAT(
      ARRIVE((f.handle, d, out, out, nullptr), get_multi_head_attn_buffers(f.handle, d, false)),
      FieldsAre(fake_size(2), fake_size(3), 0U));
}

constexpr auto softmax = LossNormalizationMode::softmax;
constexpr auto no_nan = NanPropagation::not_propagate_nan;

FORWARDS_LIFECYCLE(cudnnCreateCTCLossDescriptor, cudnnDestroyCTCLossDescriptor,
                   (CtcLossDescriptor()))

FORWARDS(cudnnSetCTCLossDescriptor) {
  CtcLossDescriptor d;
  ARRIVE((d, CUDNN_DATA_FLOAT), d.set_compute_type(single));
}

FORWARDS(cudnnGetCTCLossDescriptor) {
  const CtcLossDescriptor d;
  EXPECT_EQ(ARRIVE((d, out), d.get()), single);
}

FORWARDS(cudnnSetCTCLossDescriptorEx) {
  CtcLossDescriptor d;
  ARRIVE((d, CUDNN_DATA_FLOAT, CUDNN_LOSS_NORMALIZATION_NONE, CUDNN_PROPAGATE_NAN),
         d.set_ex(single, LossNormalizationMode::none, propagate));
  EXPECT_EQ(d.norm_mode(), LossNormalizationMode::none);
}

FORWARDS(cudnnGetCTCLossDescriptorEx) {
  const CtcLossDescriptor d;
  EXPECT_THAT(ARRIVE((d, out, out, out), d.get_ex()), FieldsAre(single, softmax, no_nan));
}

FORWARDS(cudnnGetCTCLossWorkspaceSize) {
  const CtcLossDescriptor d;
  const TensorDescriptor x(single, {6, 2, 5}), dx(single, {6, 2, 5});
  EXPECT_EQ(ARRIVE((f.handle, x, dx, Ints{1, 2, 4}, Ints{2, 1}, Ints{6, 5},
                    CUDNN_CTC_LOSS_ALGO_NON_DETERMINISTIC, d, out),
                   get_ctc_loss_workspace_size(f.handle, x, dx, {1, 2, 4}, {2, 1}, {6, 5},
                                               CtcLossAlgo::non_deterministic, d)),
            fake_size(8));
}

#ifdef CUDNNPP_HAS_CTC_LOSS_V8
FORWARDS(cudnnSetCTCLossDescriptor_v8) {
  CtcLossDescriptor d;
  ARRIVE((d, CUDNN_DATA_FLOAT, CUDNN_LOSS_NORMALIZATION_SOFTMAX, CUDNN_NOT_PROPAGATE_NAN, 9),
         d.set_v8(single, softmax, no_nan, 9));
}

FORWARDS(cudnnGetCTCLossDescriptor_v8) {
  const CtcLossDescriptor d({.max_label_length = 9});
  EXPECT_THAT(ARRIVE((d, out, out, out, out), d.get_v8()), FieldsAre(single, softmax, no_nan, 9));
}

FORWARDS(cudnnGetCTCLossWorkspaceSize_v8) {
  const CtcLossDescriptor d;
  const TensorDescriptor x(single, {6, 2, 5}), dx(single, {6, 2, 5});
  EXPECT_EQ(
      ARRIVE((f.handle, CUDNN_CTC_LOSS_ALGO_NON_DETERMINISTIC, d, x, dx, out),
             get_ctc_loss_workspace_size_v8(f.handle, CtcLossAlgo::non_deterministic, d, x, dx)),
      fake_size(5));
}
#endif

#ifdef CUDNNPP_HAS_SET_CTC_LOSS_DESCRIPTOR_V9
FORWARDS(cudnnSetCTCLossDescriptor_v9) {
  CtcLossDescriptor d;
  ARRIVE((d, CUDNN_DATA_FLOAT, CUDNN_LOSS_NORMALIZATION_SOFTMAX, CUDNN_CTC_ZERO_OOB_GRADIENTS, 9),
         d.set({.max_label_length = 9}));
}

FORWARDS(cudnnGetCTCLossDescriptor_v9) {
  const CtcLossDescriptor d({.max_label_length = 9});
  EXPECT_THAT(ARRIVE((d, out, out, out, out), d.get_v9()),
              FieldsAre(single, softmax, CtcGradMode::zero_oob_gradients, 9));
}
#endif

}  // namespace
}  // namespace cudnnpp::test
