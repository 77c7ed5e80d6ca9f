#include "support/table/table.hpp"

namespace cudnnpp::test {
namespace {

#ifdef CUDNNPP_HAS_RNN_FORWARD
/// An LSTM from 6 through 8 to 4, over sequences of 5, 4 and 2 steps.
struct Lstm {
  Trial& t;
  RnnDataLayout layout;
  std::size_t steps = layout == RnnDataLayout::seq_major_packed ? 11 : 15;
  RnnDescriptor rnn{{.input_size = 6, .hidden_size = 8, .proj_size = 4}};
  RnnDataDescriptor x{{.layout = layout, .vector_size = 6, .seq_lengths = {5, 4, 2}}};
  RnnDataDescriptor y{{.layout = layout, .vector_size = 4, .seq_lengths = {5, 4, 2}}};
  TensorDescriptor& h = t.tensor({1, 3, 4});
  TensorDescriptor& c = t.tensor({1, 3, 8});
  GetRnnTempSpaceSizesResult sizes =
      get_rnn_temp_space_sizes(t.handle, rnn, ForwardMode::training, x);
  Buffer& lengths = t.ints("dev_seq_lengths", {5, 4, 2});
  Buffer& workspace = t.scratch("workspace", sizes.workspace_size);
  Buffer& reserve = t.scratch("reserve_space", sizes.reserve_space_size);

  // Four gates of 8 x (6 + 4) weights and 2 x 8 biases, and a 4 x 8 projection.
  Array& weights(const char* name) const { return t.typed(name, 416); }
};

constexpr std::array layouts{RnnDataLayout::seq_major_unpacked, RnnDataLayout::seq_major_packed};

void rnn_fwd(Trial& t) {
  for (const RnnDataLayout layout : layouts) {
    Lstm n{t, layout};
    auto& weights = n.weights("weight_space");
    t.run(OVERLOADS(rnn_forward), t.handle, n.rnn, ForwardMode::training, n.lengths, n.x,
          t.data("x", n.steps * 6), n.y, t.data("y", n.steps * 4), n.h, t.data("hx", 12),
          t.data("hy", 12), n.c, t.data("cx", 24), t.data("cy", 24), size_of(weights), weights,
          size_of(n.workspace), n.workspace, size_of(n.reserve), n.reserve);
  }
}

void rnn_bwd_data(Trial& t) {
  for (const RnnDataLayout layout : layouts) {
    Lstm n{t, layout};
    auto& weights = n.weights("weight_space");
    t.run(OVERLOADS(rnn_backward_data_v8), t.handle, n.rnn, n.lengths, n.y,
          t.data("y", n.steps * 4), t.data("dy", n.steps * 4), n.x, t.data("dx", n.steps * 6), n.h,
          t.data("hx", 12), t.data("dhy", 12), t.data("dhx", 12), n.c, t.data("cx", 24),
          t.data("dcy", 24), t.data("dcx", 24), size_of(weights), weights, size_of(n.workspace),
          n.workspace, size_of(n.reserve), n.reserve);
  }
}

void rnn_bwd_weights(Trial& t) {
  for (const RnnDataLayout layout : layouts) {
    Lstm n{t, layout};
    auto& weights = n.weights("dweight_space");
    t.run(OVERLOADS(rnn_backward_weights_v8), t.handle, n.rnn, WgradMode::add, n.lengths, n.x,
          t.data("x", n.steps * 6), n.h, t.data("hx", 12), n.y, t.data("y", n.steps * 4),
          size_of(weights), weights, size_of(n.workspace), n.workspace, size_of(n.reserve),
          n.reserve);
  }
}

void rnn_weights(Trial& t) {
  const Lstm n{t, layouts[0]};
  auto& weights = n.weights("weight_space");
  t.run(OVERLOADS(get_rnn_weight_params), t.handle, n.rnn, 0, size_of(weights), weights, 7,
        in_c(somewhere), in_c(somewhere), in_c(somewhere), in_c(somewhere));
}
#endif

/// Two heads. Two sequences of 3 queries of 8 attend to 5 keys of 6 and values of 7, and give 8.
struct Attention {
  static SeqDataDescriptor sequences(int steps, int size) {
    return SeqDataDescriptor({.time_steps = steps, .batch_size = 2, .vector_size = size});
  }

  Trial& t;
  AttnDescriptor attn{{.n_heads = 2,
                       .q_size = 8,
                       .k_size = 6,
                       .v_size = 7,
                       .q_proj_size = 4,
                       .k_proj_size = 4,
                       .v_proj_size = 8,
                       .o_proj_size = 8,
                       .qo_max_seq_length = 3,
                       .kv_max_seq_length = 5,
                       .max_batch_size = 2}};
  SeqDataDescriptor q = sequences(3, 8), k = sequences(5, 6), v = sequences(5, 7);
  SeqDataDescriptor o = sequences(3, 8);
  std::vector<int> low{0, 0, 0}, high{5, 5, 5};
  GetMultiHeadAttnBuffersResult sizes = get_multi_head_attn_buffers(t.handle, attn);
  Buffer& workspace = t.scratch("workspace", sizes.workspace_size_in_bytes);
  Buffer& reserve = t.scratch("reserve_space", sizes.reserve_space_size_in_bytes);
  // For each head: 4 x 8, 4 x 6, 8 x 7 and 8 x 8.
  Array& weights = t.typed("weights", 352);
};

void attention_fwd(Trial& t) {
  Attention a{t};
  t.run(OVERLOADS(multi_head_attn_forward), t.handle, a.attn, -1, a.low, a.high,
        t.ints("dev_seq_lengths_qo", {3, 3}), t.ints("dev_seq_lengths_kv", {5, 5}), a.q,
        t.data("queries", 48), t.data("residuals", 48), a.k, t.data("keys", 60), a.v,
        t.data("values", 70), a.o, t.data("out", 48), size_of(a.weights), a.weights,
        size_of(a.workspace), a.workspace, size_of(a.reserve), a.reserve);
}

void attention_bwd_data(Trial& t) {
  Attention a{t};
  t.run(OVERLOADS(multi_head_attn_backward_data), t.handle, a.attn, a.low, a.high,
        t.ints("dev_seq_lengths_dqdo", {3, 3}), t.ints("dev_seq_lengths_dkdv", {5, 5}), a.o,
        t.data("dout", 48), a.q, t.data("dqueries", 48), t.data("queries", 48), a.k,
        t.data("dkeys", 60), t.data("keys", 60), a.v, t.data("dvalues", 70), t.data("values", 70),
        size_of(a.weights), a.weights, size_of(a.workspace), a.workspace, size_of(a.reserve),
        a.reserve);
}

void attention_bwd_weights(Trial& t) {
  Attention a{t};
  t.run(OVERLOADS(multi_head_attn_backward_weights), t.handle, a.attn, WgradMode::set, a.q,
        t.data("queries", 48), a.k, t.data("keys", 60), a.v, t.data("values", 70), a.o,
        t.data("dout", 48), size_of(a.weights), a.weights, t.typed("dweights", 352),
        size_of(a.workspace), a.workspace, size_of(a.reserve), a.reserve);
}

void attention_weights(Trial& t) {
  const Attention a{t};
  t.run(OVERLOADS(get_multi_head_attn_weights), t.handle, a.attn,
        MultiHeadAttnWeightKind::v_weights, size_of(a.weights), a.weights, in_c(somewhere),
        in_c(somewhere));
}

/// Six steps of two sequences over an alphabet of five.
struct Ctc {
  Trial& t;
  CtcLossDescriptor ctc{};
  CtcLossAlgo algo = CtcLossAlgo::non_deterministic;
  TensorDescriptor& probs = t.tensor({6, 2, 5});
  TensorDescriptor& gradients = t.tensor({6, 2, 5});
  std::vector<int> labels{1, 2, 4, 3, 1}, label_lengths{3, 2}, input_lengths{6, 6};
};

void ctc_host_labels(Trial& t) {
  const Ctc c{t};
  auto& workspace = t.scratch(
      "workspace", get_ctc_loss_workspace_size(t.handle, c.probs, c.gradients, c.labels,
                                               c.label_lengths, c.input_lengths, c.algo, c.ctc));
  t.run(OVERLOADS(ctc_loss), t.handle, c.probs, t.data("probs", 60), c.labels, c.label_lengths,
        c.input_lengths, t.data("costs", 2), c.gradients, t.data("gradients", 60), c.algo, c.ctc,
        workspace, size_of(workspace));
}

#ifdef CUDNNPP_HAS_CTC_LOSS_V8
void ctc_device_labels(Trial& t) {
  const Ctc c{t};
  auto& workspace = t.scratch(
      "workspace", get_ctc_loss_workspace_size_v8(t.handle, c.algo, c.ctc, c.probs, c.gradients));
  t.run(OVERLOADS(ctc_loss_v8), t.handle, c.algo, c.ctc, c.probs, t.data("probs", 60),
        t.ints("labels", c.labels).of_any_size(), t.ints("label_lengths", c.label_lengths),
        t.ints("input_lengths", c.input_lengths), t.data("costs", 2), c.gradients,
        t.data("gradients", 60), size_of(workspace), workspace);
}
#endif

}  // namespace

Rows sequence_rows() {
  return {
#ifdef CUDNNPP_HAS_RNN_FORWARD
      {"cudnnRNNForward", rnn_fwd},
      {"cudnnRNNBackwardData_v8", rnn_bwd_data},
      {"cudnnRNNBackwardWeights_v8", rnn_bwd_weights},
      {"cudnnGetRNNWeightParams", rnn_weights},
#endif
#ifdef CUDNNPP_HAS_CTC_LOSS_V8
      {"cudnnCTCLoss_v8", ctc_device_labels},
#endif
      {"cudnnCTCLoss", ctc_host_labels},
      {"cudnnMultiHeadAttnForward", attention_fwd},
      {"cudnnMultiHeadAttnBackwardData", attention_bwd_data},
      {"cudnnMultiHeadAttnBackwardWeights", attention_bwd_weights},
      {"cudnnGetMultiHeadAttnWeights", attention_weights},
  };
}

}  // namespace cudnnpp::test
