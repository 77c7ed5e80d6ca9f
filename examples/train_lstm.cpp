// Trains a two-layer LSTM to name the commonest symbol in sequences of varying length.
//
//   train_lstm [RECORD]    RECORD is a file to write for compare_training.py; it turns dropout off
#include <algorithm>
#include <iostream>

#include "train_common.hpp"

#ifdef CUDNNPP_HAS_RNN_FORWARD

using namespace training;

constexpr int longest = 40;
constexpr int hidden = 64;
constexpr int layers = 2;
constexpr double rate = 0.5;

/// Persistent kernels take batches of one length. Every second batch is such a bucket.
static std::vector<int> draw_lengths(std::mt19937& random, bool bucketed) {
  std::uniform_int_distribution length(longest / 4, longest);
  std::vector<int> lengths(batch, length(random));
  if (!bucketed) std::ranges::generate(lengths, [&] { return length(random); });
  return lengths;
}

/// One-hot symbols, time first. Half of them are the label, and the rest are random.
static std::vector<int> draw_symbols(std::mt19937& random, Tensor& x) {
  std::vector<int> labels(batch);
  for (int& label : labels) label = static_cast<int>(random() % classes);
  std::vector<float> symbols(x.value.size());
  for (std::size_t at = 0; at < std::size_t{longest} * batch; ++at) {
    symbols[at * classes + (random() % 2 == 0 ? labels[at % batch] : random() % classes)] = 1;
  }
  x.value.upload(symbols);
  return labels;
}

static void grow(Workspace& memory, std::size_t bytes) {
  if (memory.size() < bytes) memory = Workspace(bytes);
}

int main(int argc, char** argv) try {
  Record record(argc > 1 ? argv[1] : nullptr);
  std::mt19937 random(1);
  const Handle handle;
  const DropoutDescriptor dropout(handle, argc > 1 ? 0.0F : 0.2F);
  const RnnDescriptor lstm(
      {.input_size = classes, .hidden_size = hidden, .num_layers = layers, .dropout = dropout});

  Tensor weights({get_rnn_weight_space_size(handle, lstm) / sizeof(float)});
  weights.randomize(random, 0.25F);
  Tensor x({longest, batch, classes}), y({longest, batch, hidden}), state({layers, batch, hidden});
  Tensor summary(nchw(batch, hidden, 1, 1));  // The top layer's state at each sequence's end.
  const std::size_t top = state.value.size() - summary.value.size();
  Convolution dense(handle, summary, classes, 1, 0, random);
  DeviceBuffer<int> device_lengths(batch);
  Workspace workspace, reserve;

  // One search, with a full batch, serves every batch after it.
  const RnnDataDescriptor full(
      {.max_seq_length = longest, .batch_size = batch, .vector_size = classes});
  const RnnRanking ranking =
      search_rnn(handle, lstm, RnnWork::training_step, full, x.value, weights.value);
  std::cout << ranking;

  for (int step = 0; step <= 200; ++step) {
    const std::vector<int> lengths = draw_lengths(random, step % 2 == 0);
    const std::vector<int> labels = draw_symbols(random, x);
    device_lengths.upload(lengths);
    const RnnDataDescriptor x_desc({.vector_size = classes, .seq_lengths = lengths});
    const RnnDataDescriptor y_desc({.vector_size = hidden, .seq_lengths = lengths});
    const ReadyRnn ready = ranking.ready(handle, x_desc);
    grow(workspace, ready.workspace_bytes);
    grow(reserve, ready.reserve_bytes);

    const auto none = std::nullopt;
    rnn_forward(handle, ready.descriptor, ForwardMode::training, device_lengths, x_desc, x.value,
                y_desc, y.value, state.desc, none, state.value, state.desc, none, none,
                weights.value, workspace, reserve);
    transform_tensor(handle, 1.0, summary.desc, state.value.subview(top), 0.0, summary.desc,
                     summary.value);
    dense.forward();
    const float loss = cross_entropy(handle, dense.y, labels);

    dense.backward();
    transform_tensor(handle, 1.0, summary.desc, summary.gradient, 0.0, summary.desc,
                     state.gradient.subview(top));
    rnn_backward_data_v8(handle, ready.descriptor, device_lengths, y_desc, y.value, y.gradient,
                         x_desc, x.gradient, state.desc, none, state.gradient, none, state.desc,
                         none, none, none, weights.value, workspace, reserve);
    weights.gradient.zero(handle.stream());
    rnn_backward_weights_v8(handle, ready.descriptor, WgradMode::add, device_lengths, x_desc,
                            x.value, state.desc, none, y_desc, y.value, weights.gradient, workspace,
                            reserve);

    if (record.wants(step)) {
      record.add("input", x.value.to_host());
      record.add("lengths", lengths);
      record.add("labels", labels);
      record.add("loss", std::vector{loss});
      record.add("lstm", weights);
      record.add("dense", dense.weights);
    }
    weights.descend(handle, rate);
    dense.weights.descend(handle, rate);
    if (step % 25 == 0) {
      std::cout << "step " << step << " with " << ready.descriptor.algo() << " loss " << loss
                << '\n';
    }
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

#else

int main() {
  std::cerr << "This example needs cudnnRNNForward, which came with cuDNN 8.\n";
  return 1;
}

#endif
