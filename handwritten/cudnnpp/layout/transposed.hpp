#pragma once

#include <cudnnpp/convolution.hpp>
#include <cudnnpp/layout/shape.hpp>

namespace cudnnpp {

/// The output shape of a transposed convolution, in the layout of `input`.
///
/// Run it with `convolution_backward_data`, passing the input as dy and the output as dx. The
/// filter is (input channels, output channels / groups, spatial), in its own layout. Each entry of
/// `output_padding` adds to the far end of a spatial dimension, and must be below the stride.
Shape transposed_convolution_shape(const ConvolutionDescriptor& convolution, const Shape& input,
                                   const Shape& filter, HostArray<int> output_padding = {});

}  // namespace cudnnpp
