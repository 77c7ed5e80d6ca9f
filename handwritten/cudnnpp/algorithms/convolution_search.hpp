#pragma once

#include <cudnnpp/convolution.hpp>

// These run every algorithm on the handle's stream and rank them by device time. cuDNN's own Find
// counts launch cost too, and so passes over kernels that are many times faster.
//
// They only read the caller's buffers: output and workspace are allocated for the search, and
// freed. TF32 is tried only if both the policy and `conv_desc` allow it.
namespace cudnnpp {

/// For `convolution_forward`.
[[nodiscard]] Ranking<ConvolutionFwdAlgo> search_convolution_forward(
    const Handle& handle, const TensorDescriptor& x_desc, ConstBufferRef x,
    const FilterDescriptor& w_desc, ConstBufferRef w, const ConvolutionDescriptor& conv_desc,
    const TensorDescriptor& y_desc, const SearchPolicy& policy = {});

/// The same with raw device pointers, which are not checked.
[[nodiscard]] Ranking<ConvolutionFwdAlgo> search_convolution_forward(
    const Handle& handle, const TensorDescriptor& x_desc, ConstRawPointer x,
    const FilterDescriptor& w_desc, ConstRawPointer w, const ConvolutionDescriptor& conv_desc,
    const TensorDescriptor& y_desc, const SearchPolicy& policy = {});

/// For `convolution_backward_data`.
[[nodiscard]] Ranking<ConvolutionBwdDataAlgo> search_convolution_backward_data(
    const Handle& handle, const FilterDescriptor& w_desc, ConstBufferRef w,
    const TensorDescriptor& dy_desc, ConstBufferRef dy, const ConvolutionDescriptor& conv_desc,
    const TensorDescriptor& dx_desc, const SearchPolicy& policy = {});

/// The same with raw device pointers, which are not checked.
[[nodiscard]] Ranking<ConvolutionBwdDataAlgo> search_convolution_backward_data(
    const Handle& handle, const FilterDescriptor& w_desc, ConstRawPointer w,
    const TensorDescriptor& dy_desc, ConstRawPointer dy, const ConvolutionDescriptor& conv_desc,
    const TensorDescriptor& dx_desc, const SearchPolicy& policy = {});

/// For `convolution_backward_filter`.
[[nodiscard]] Ranking<ConvolutionBwdFilterAlgo> search_convolution_backward_filter(
    const Handle& handle, const TensorDescriptor& x_desc, ConstBufferRef x,
    const TensorDescriptor& dy_desc, ConstBufferRef dy, const ConvolutionDescriptor& conv_desc,
    const FilterDescriptor& dw_desc, const SearchPolicy& policy = {});

/// The same with raw device pointers, which are not checked.
[[nodiscard]] Ranking<ConvolutionBwdFilterAlgo> search_convolution_backward_filter(
    const Handle& handle, const TensorDescriptor& x_desc, ConstRawPointer x,
    const TensorDescriptor& dy_desc, ConstRawPointer dy, const ConvolutionDescriptor& conv_desc,
    const FilterDescriptor& dw_desc, const SearchPolicy& policy = {});

}  // namespace cudnnpp
