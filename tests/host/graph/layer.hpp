#pragma once

#include <cudnnpp/graph.hpp>

#ifdef CUDNNPP_HAS_GRAPH_API

namespace cudnnpp::test {

/// A padded 3x3 convolution, whose w is left without a name.
struct Layer {
  explicit Layer(DataType type = DataType::float16)
      : x(type, nhwc(8, 28, 28, 64), "x"),
        w(type, nhwc(64, 3, 3, 64)),
        y(type, nhwc(8, 28, 28, 64), "the \"y\"") {}

  graph::Tensor x;
  graph::Tensor w;
  graph::Tensor y;
  graph::Convolution convolution{{.pre_paddings = {1, 1}}};
  graph::ConvolutionForwardOp forward{{.convolution = convolution, .x = x, .w = w, .y = y}};
};

}  // namespace cudnnpp::test

#endif
