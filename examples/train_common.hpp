#pragma once

// What the two training examples share: parameters, a classifier, and a record for PyTorch.

#include <algorithm>
#include <cmath>
#include <cudnnpp/cudnnpp.hpp>
#include <fstream>
#include <random>

namespace training {

using namespace cudnnpp;

inline constexpr int batch = 32;
inline constexpr int classes = 4;

/// Values on the GPU with their gradient.
struct Tensor {
  explicit Tensor(const Shape& shape)
      : desc(DataType::float32, shape), value(desc.size_in_elements()), gradient(value.size()) {
    value.zero();
    gradient.zero();
  }

  void randomize(std::mt19937& random, float bound) {
    std::vector<float> values(value.size());
    for (float& each : values) each = std::uniform_real_distribution(-bound, bound)(random);
    value.upload(values);
  }

  void descend(const Handle& handle, double rate) {
    add_tensor(handle, -rate, desc, gradient, 1.0, desc, value);
  }

  TensorDescriptor desc;
  DeviceBuffer<float> value, gradient;
};

/// A convolution without bias, with the fastest algorithm for each of its three passes.
struct Convolution {
  Convolution(const Handle& handle, Tensor& input, int channels, int window, int padding,
              std::mt19937& random)
      : handle(handle),
        x(input),
        conv({.padding = {padding, padding}}),
        filter(DataType::float32, nchw(channels, input.desc.shape().channels(), window, window)),
        weights(filter.shape()),
        y(get_convolution_nd_forward_output_dim(conv, x.desc, filter)),
        forward_algo(
            search_convolution_forward(handle, x.desc, x.value, filter, weights.value, conv, y.desc)
                .best()),
        backward_data_algo(search_convolution_backward_data(handle, filter, weights.value, y.desc,
                                                            y.gradient, conv, x.desc)
                               .best()),
        backward_filter_algo(search_convolution_backward_filter(handle, x.desc, x.value, y.desc,
                                                                y.gradient, conv, filter)
                                 .best()),
        workspace(std::max({forward_algo.workspace_bytes, backward_data_algo.workspace_bytes,
                            backward_filter_algo.workspace_bytes})) {
    weights.randomize(random, 1 / std::sqrt(static_cast<float>(weights.value.size() / channels)));
  }

  void forward() {
    convolution_forward(handle, 1.0, x.desc, x.value, filter, weights.value, conv, forward_algo,
                        workspace, 0.0, y.desc, y.value);
  }

  void backward() {
    convolution_backward_data(handle, 1.0, filter, weights.value, y.desc, y.gradient, conv,
                              backward_data_algo, workspace, 0.0, x.desc, x.gradient);
    convolution_backward_filter(handle, 1.0, x.desc, x.value, y.desc, y.gradient, conv,
                                backward_filter_algo, workspace, 0.0, filter, weights.gradient);
  }

  const Handle& handle;
  Tensor& x;
  ConvolutionDescriptor conv;
  FilterDescriptor filter;
  Tensor weights, y;
  Candidate<ConvolutionFwdAlgo> forward_algo;
  Candidate<ConvolutionBwdDataAlgo> backward_data_algo;
  Candidate<ConvolutionBwdFilterAlgo> backward_filter_algo;
  Workspace workspace;
};

/// Returns the mean cross entropy, and leaves its gradient in `logits`.
inline float cross_entropy(const Handle& handle, Tensor& logits, const std::vector<int>& labels) {
  const SoftmaxDescriptor log_softmax(SoftmaxAlgorithm::log);
  Tensor scores(logits.desc.shape());
  softmax_forward(handle, log_softmax, 1.0, logits.desc, logits.value, 0.0, scores.desc,
                  scores.value);

  const std::vector<float> values = scores.value.to_host();
  std::vector<float> gradient(values.size());
  float loss = 0;
  for (int sample = 0; sample < batch; ++sample) {
    loss -= values[sample * classes + labels[sample]] / batch;
    gradient[sample * classes + labels[sample]] = -1.0F / batch;
  }
  scores.gradient.upload(gradient);
  softmax_backward(handle, log_softmax, 1.0, scores.desc, scores.value, scores.desc,
                   scores.gradient, 0.0, logits.desc, logits.gradient);
  return loss;
}

/// Writes the first steps for compare_training.py, one array a line, if it is given a path.
class Record {
 public:
  explicit Record(const char* path) {
    if (path == nullptr) return;
    file_.exceptions(std::ios::failbit | std::ios::badbit);
    file_.open(path);
    file_.precision(9);
  }

  [[nodiscard]] bool wants(int step) const { return file_.is_open() && step < 4; }

  template <class T>
  void add(const std::string& name, const std::vector<T>& values) {
    file_ << name;
    for (const T value : values) file_ << ' ' << value;
    file_ << '\n';
  }

  void add(const std::string& name, const Tensor& parameter) {
    add(name, parameter.value.to_host());
    add(name + ".gradient", parameter.gradient.to_host());
  }

 private:
  std::ofstream file_;
};

}  // namespace training
