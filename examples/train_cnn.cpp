// Trains a small CNN to tell the direction of noisy stripes, through cuDNN's classic calls.
//
//   train_cnn [RECORD]    RECORD is a file to write for compare_training.py
#include <iostream>

#include "train_common.hpp"

using namespace training;

constexpr int side = 16;
constexpr int channels = 8;
constexpr double rate = 0.05;

static std::vector<int> draw_stripes(std::mt19937& random, Tensor& images) {
  std::vector<int> labels(batch);
  std::vector<float> pixels;
  std::normal_distribution<double> noise;
  for (int& label : labels) {
    label = static_cast<int>(random() % classes);
    const double angle = label * std::acos(-1.0) / classes;
    const double phase = 3 * noise(random);
    for (int row = 0; row < side; ++row) {
      for (int column = 0; column < side; ++column) {
        const double along = row * std::cos(angle) + column * std::sin(angle);
        pixels.push_back(static_cast<float>(std::sin(1.5 * along + phase) + 0.5 * noise(random)));
      }
    }
  }
  images.value.upload(pixels);
  return labels;
}

int main(int argc, char** argv) try {
  Record record(argc > 1 ? argv[1] : nullptr);
  std::mt19937 random(1);
  const Handle handle;
  const BatchNormDescriptor norm;
  const ActivationDescriptor relu(ActivationMode::relu);
  const PoolingDescriptor pool(PoolingMode::max, {4, 4}, {0, 0}, {4, 4});

  Tensor images(nchw(batch, 1, side, side));
  Convolution conv(handle, images, channels, 3, 1, random);
  const TensorDescriptor& maps = conv.y.desc;
  Tensor scale(nchw(1, channels, 1, 1)), shift(scale.desc.shape());
  Tensor normed(maps.shape()), active(maps.shape());
  Tensor pooled(get_pooling_nd_forward_output_dim(pool, maps));
  Convolution dense(handle, pooled, classes, side / 4, 0, random);  // Its window is all of a map.
  DeviceBuffer<float> mean(channels), inv_variance(channels);
  set_tensor(handle, scale.desc, scale.value, 1.0);
  const std::pair<const char*, Tensor*> parameters[] = {
      {"conv", &conv.weights}, {"scale", &scale}, {"shift", &shift}, {"dense", &dense.weights}};

  for (int step = 0; step <= 200; ++step) {
    const std::vector<int> labels = draw_stripes(random, images);
    conv.forward();
    batch_normalization_forward_training(handle, norm, 1.0, 0.0, maps, conv.y.value, maps,
                                         normed.value, scale.desc, scale.value, shift.value, 0.0,
                                         std::nullopt, std::nullopt, mean, inv_variance);
    activation_forward(handle, relu, 1.0, maps, normed.value, 0.0, maps, active.value);
    pooling_forward(handle, pool, 1.0, maps, active.value, 0.0, pooled.desc, pooled.value);
    dense.forward();
    const float loss = cross_entropy(handle, dense.y, labels);

    dense.backward();
    pooling_backward(handle, pool, 1.0, pooled.desc, pooled.value, pooled.desc, pooled.gradient,
                     maps, active.value, 0.0, maps, active.gradient);
    activation_backward(handle, relu, 1.0, maps, active.value, maps, active.gradient, maps,
                        normed.value, 0.0, maps, normed.gradient);
    batch_normalization_backward(handle, norm, 1.0, 0.0, 1.0, 0.0, maps, conv.y.value, maps,
                                 normed.gradient, maps, conv.y.gradient, scale.desc, scale.value,
                                 scale.gradient, shift.gradient, mean, inv_variance);
    conv.backward();

    if (record.wants(step)) {
      record.add("input", images.value.to_host());
      record.add("labels", labels);
      record.add("loss", std::vector{loss});
      for (const auto& [name, parameter] : parameters) record.add(name, *parameter);
    }
    for (const auto& [name, parameter] : parameters) parameter->descend(handle, rate);
    if (step % 25 == 0) std::cout << "step " << step << " loss " << loss << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
