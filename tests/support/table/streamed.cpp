// The operations that take a stream in place of a handle, and plain sizes in place of descriptors.

#include "support/table/table.hpp"

namespace cudnnpp::test {
namespace {

[[maybe_unused]] constexpr DataType half = DataType::float16;
[[maybe_unused]] constexpr DataType single = DataType::float32;

#define ROW(c_name, function, ...)                                                         \
  Row {                                                                                    \
#c_name, [](Trial & t) { t.run(OVERLOADS(function), t.handle.stream(), __VA_ARGS__); } \
  }
#define H(name, count) t.data(name, count, half)
#define F(name, count) t.data(name, count)

#ifdef CUDNNPP_HAS_LONG_FFT_CAUSAL_CONV_1D_FORWARD
template <class Function, class... Buffers>
void long_fft(Trial& t, const Function& function, Buffers&... buffers) {
  const auto sizes = long_fft_causal_conv_1d_get_buffer_sizes(2, 3, 4096, 4096, half);
  auto& workspace = t.scratch("workspace", sizes.workspace_size_in_bytes);
  auto& reserve = t.scratch("reserve_space", sizes.reserve_space_size_in_bytes);
  t.run(function, t.handle.stream(), buffers..., 2, 3, 4096, 4096, half, workspace,
        size_of(workspace), reserve, size_of(reserve));
}
#endif

#ifdef CUDNNPP_HAS_GNN_AGG_SIMPLE_FORWARD
/// Five sources, three destinations and seven edges, whose arrays are null: these rows are for the
/// stand-in.
const cudnnGnnCscGraph_t csc = [] {
  cudnnGnnCscGraph_t graph{};
  graph.nSrcNodes = 5;
  graph.nDstNodes = 3;
  graph.nIndices = 7;
  graph.idxType = CUDNN_DATA_INT32;
  return graph;
}();
#endif

#ifdef CUDNNPP_HAS_GNN_MHA_GAT_FORWARD
/// Two heads, averaged.
const cudnnGnnMhaParams_t heads{CUDNN_GNN_ACT_LINEAR, 0, 2, 0};
#endif

}  // namespace

Rows streamed_rows() {
  // The convolutions have a batch of 2, 3 channels, and sequences of 8 or 256.
  return {
#ifdef CUDNNPP_HAS_CAUSAL_CONV_1D_FORWARD
      ROW(cudnnCausalConv1dForward, causal_conv_1d_forward, H("x", 48), H("weight", 12),
          H("bias", 3), H("y", 48), 2, 3, 8, 4, half, CausalConv1dActivation::silu),
      ROW(cudnnCausalConv1dBackward, causal_conv_1d_backward, H("x", 48), H("weight", 12),
          H("bias", 3), H("dy", 48), H("dx", 48), F("dweight", 12), F("dbias", 3), 2, 3, 8, 4, half,
          single, CausalConv1dActivation::silu),
#endif
#ifdef CUDNNPP_HAS_CAUSAL_CONV_1D_NWH_FORWARD
      ROW(cudnnCausalConv1dNwhForward, causal_conv_1d_nwh_forward, H("x", 48), H("weight", 12),
          H("bias", 3), H("y", 48), 2, 3, 8, 4, half, CausalConv1dActivation::silu),
      ROW(cudnnCausalConv1dNwhBackward, causal_conv_1d_nwh_backward, H("x", 48), H("weight", 12),
          H("bias", 3), H("dy", 48), H("dx", 48), F("dweight", 12), F("dbias", 3), 2, 3, 8, 4, half,
          single, CausalConv1dActivation::silu),
#endif
#ifdef CUDNNPP_HAS_B2B_CAUSAL_CONV_1D_FORWARD
      ROW(cudnnB2BCausalConv1dForward, b2b_causal_conv_1d_forward, H("x", 144),
          H("weights_proj", 36), H("weights_mixer", 21), H("skip_bias", 3), H("y", 48),
          H("y_gated", 48), 2, 3, 8, 4, 7, half),
      ROW(cudnnB2BCausalConv1dBackward, b2b_causal_conv_1d_backward, H("x", 144),
          H("weights_proj", 36), H("weights_mixer", 21), H("skip_bias", 3), H("y", 48), H("dy", 48),
          H("dx", 144), F("dweights_proj", 36), F("dweights_mixer", 21), F("dskip_bias", 3), 2, 3,
          8, 4, 7, half, single),
#endif
#ifdef CUDNNPP_HAS_FFT_CAUSAL_CONV_1D_FORWARD
      ROW(cudnnFFTCausalConv1dForward, fft_causal_conv_1d_forward, H("x", 1536), H("weight", 384),
          H("y", 1536), 2, 3, 256, 128, half),
      ROW(cudnnFFTCausalConv1dBackward, fft_causal_conv_1d_backward, H("x", 1536), H("weight", 384),
          H("dy", 1536), H("dx", 1536), H("dweight", 384), 2, 3, 256, 128, half),
#endif
#ifdef CUDNNPP_HAS_LONG_FFT_CAUSAL_CONV_1D_FORWARD
      {"cudnnLongFFTCausalConv1dForward",
       [](Trial& t) {
         long_fft(t, OVERLOADS(long_fft_causal_conv_1d_forward), H("x", 24576), H("weight", 12288),
                  H("y", 24576));
       }},
      {"cudnnLongFFTCausalConv1dBackward",
       [](Trial& t) {
         long_fft(t, OVERLOADS(long_fft_causal_conv_1d_backward), H("dy", 24576), H("dx", 24576),
                  H("dweight", 12288));
       }},
#endif
#ifdef CUDNNPP_HAS_GNN_AGG_HG_BASIS_POST_FORWARD
      ROW(cudnnGnnAggHgBasisPostForward, gnn_agg_hg_basis_post_forward, csc,
          t.ints("edge_types", std::vector<int>(7)), 6, F("src_features", 20),
          F("weights_comb", 12), F("output", 36), 4, 2, true, false),
      ROW(cudnnGnnAggHgBasisPostBackward, gnn_agg_hg_basis_post_backward, csc,
          t.ints("edge_types", std::vector<int>(7)), 6, F("grad_output", 36), F("src_features", 20),
          F("weights_comb", 12), F("grad_src_features", 20), F("grad_weights", 12), 4, 2, true,
          false),
#endif
#ifdef CUDNNPP_HAS_GNN_AGG_SIMPLE_FORWARD
      ROW(cudnnGnnAggSimpleForward, gnn_agg_simple_forward, csc, H("node_features", 20),
          H("edge_features", 42), H("concat_features", 24), H("output", 54),
          t.ints("out_positions", std::vector<int>(30)), 4, 6, 8, half, GnnAggOp::min),
      ROW(cudnnGnnAggSimpleBackward, gnn_agg_simple_backward, csc, H("grad_output", 54),
          t.ints("out_positions", std::vector<int>(30)), H("grad_node_features", 20),
          H("grad_edge_features", 42), H("grad_concat_features", 24), 4, 6, 8, half, GnnAggOp::min),
#endif
#ifdef CUDNNPP_HAS_GNN_MHA_GAT_FORWARD
      ROW(cudnnGnnMhaGatForward, gnn_mha_gat_forward, csc, H("src_features", 40),
          H("dst_features", 24), H("edge_features", 42), H("attn_weights", 22),
          F("dropout_mask", 14), H("output", 12), F("sm_scores", 28), 8, 6, heads, half),
      ROW(cudnnGnnMhaGatBackward, gnn_mha_gat_backward, csc, H("grad_out", 12),
          H("src_features", 40), H("dst_features", 24), H("edge_features", 42),
          H("attn_weights", 22), F("sm_scores", 28), F("dropout_mask", 14), F("grad_attention", 14),
          H("grad_src_features", 40), H("grad_dst_features", 24), H("grad_edge_features", 42),
          F("grad_weights", 22), F("grad_sm_scores", 28), H("grad_wspace_feat", 56),
          F("grad_wspace_weights", 66), 8, 6, heads, half, half, single),
#endif
#ifdef CUDNNPP_HAS_GNN_MHA_GAT_V2_FORWARD
      ROW(cudnnGnnMhaGatV2Forward, gnn_mha_gat_v2_forward, csc, H("src_features", 40),
          H("dst_features", 24), H("edge_features", 56), H("attn_weights", 8),
          F("dropout_mask", 14), H("output", 12), F("sm_scores", 28), H("act_scores", 56), 8, heads,
          half),
      ROW(cudnnGnnMhaGatV2Backward, gnn_mha_gat_v2_backward, csc, H("grad_out", 12),
          H("src_features", 40), H("dst_features", 24), H("edge_features", 56),
          H("attn_weights", 8), F("sm_scores", 28), H("act_scores", 56), F("dropout_mask", 14),
          F("grad_attention", 14), F("grad_src_features", 40), F("grad_dst_features", 24),
          F("grad_edge_features", 56), F("grad_weights", 8), F("grad_sm_scores", 28),
          F("grad_wspace_feat", 56), F("grad_wspace_weights", 24), 8, heads, half, single),
#endif
#ifdef CUDNNPP_HAS_GNN_MHA_SIMPLE_FORWARD
      ROW(cudnnGnnMhaSimpleForward, gnn_mha_simple_forward, csc, H("key_features", 40),
          H("query_features", 24), H("value_features", 40), H("edge_features", 56),
          F("score_bias", 14), F("score_weight", 14), F("dropout_mask", 14), H("output", 12),
          F("sm_scores", 42), 8, true, heads, half),
      ROW(cudnnGnnMhaSimpleBackward, gnn_mha_simple_backward, csc, H("grad_output", 12),
          H("key_features", 40), H("query_features", 24), H("value_features", 40),
          H("edge_features", 56), F("score_weight", 14), F("sm_scores", 42), F("dropout_mask", 14),
          F("grad_attention", 14), F("grad_key_features", 40), F("grad_query_features", 24),
          F("grad_value_features", 40), F("grad_edge_features", 56), F("grad_workspace", 112),
          F("grad_sm_scores", 42), F("grad_score_bias", 14), F("grad_score_weight", 14), 8, true,
          heads, half, single),
#endif
  };
}

}  // namespace cudnnpp::test
