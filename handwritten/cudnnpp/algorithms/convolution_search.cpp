#include <cudnnpp/algorithms/convolution_search.hpp>
#include <cudnnpp/algorithms/timing.hpp>
#include <cudnnpp/detail/checks.hpp>
#include <cudnnpp/math_type.hpp>

namespace cudnnpp {
namespace {

constexpr const char* forward_search = "search_convolution_forward";
constexpr const char* backward_data_search = "search_convolution_backward_data";
constexpr const char* backward_filter_search = "search_convolution_backward_filter";

/// What the three passes share.
struct Problem {
  const char* search;
  const Handle& handle;
  const ConvolutionDescriptor& conv_desc;
  DataType data_type;
  std::size_t output_bytes;
  const SearchPolicy& policy;
};

/// `list(conv_desc)` gives cuDNN's heuristics, which know every algorithm and its determinism.
/// `size(candidate)` gives a workspace size, and `run(candidate, workspace, output)` runs once.
template <class Algorithm, class List, class Size, class Run>
Ranking<Algorithm> search(const Problem& problem, const List& list, const Size& size,
                          const Run& run) {
  const SearchScope scope(problem.search, problem.handle);
  std::vector<Candidate<Algorithm>> usable;
  std::vector<Refusal> refused;
  const auto add = [&](const Ranking<Algorithm>& listed) {
    refused.insert(refused.end(), listed.refused().begin(), listed.refused().end());
    for (Candidate<Algorithm> candidate : listed) {
      try {
        candidate.workspace_bytes = size(candidate);
        usable.push_back(candidate);
      } catch (const Error& error) {
        refused.push_back(detail::refusal_of(candidate, error));
      }
    }
  };

  add(list(problem.conv_desc));
  const MathType own = problem.conv_desc.math_type_for(problem.data_type);
  const MathType tf32 = detail::safe_math_type(problem.data_type, true);
  if (detail::loses_precision(problem.data_type, own, detail::exact_math)) {
    // The heuristics keep to the descriptor's math type, which the policy may turn down.
    ConvolutionSettings exact = problem.conv_desc.settings();
    exact.math_type = detail::exact_math;
    add(list(ConvolutionDescriptor(exact)));
  } else if (problem.policy.allow_tf32 && detail::loses_precision(problem.data_type, tf32, own)) {
    refused.push_back({"every algorithm", tf32, Status::not_supported,
                       "it may use TF32, which the policy allows and the descriptor does not"});
  }

  Workspace output(problem.output_bytes);
  return rank_by_time(problem.search, scope.stream(),
                      Ranking<Algorithm>(problem.search, std::move(usable), std::move(refused)),
                      problem.policy, [&](const auto& candidate, DeviceView<std::byte> workspace) {
                        run(candidate, workspace, output.data());
                      });
}

}  // namespace

Ranking<ConvolutionFwdAlgo> search_convolution_forward(
    const Handle& handle, const TensorDescriptor& x_desc, ConstBufferRef x,
    const FilterDescriptor& w_desc, ConstBufferRef w, const ConvolutionDescriptor& conv_desc,
    const TensorDescriptor& y_desc, const SearchPolicy& policy) {
  const detail::Checks check(forward_search, handle.device());
  check.tensor("x", x, x_desc);
  check.tensor("w", w, w_desc);
  return search_convolution_forward(handle, x_desc, x.data(), w_desc, w.data(), conv_desc, y_desc,
                                    policy);
}

Ranking<ConvolutionFwdAlgo> search_convolution_forward(
    const Handle& handle, const TensorDescriptor& x_desc, ConstRawPointer x,
    const FilterDescriptor& w_desc, ConstRawPointer w, const ConvolutionDescriptor& conv_desc,
    const TensorDescriptor& y_desc, const SearchPolicy& policy) {
  return search<ConvolutionFwdAlgo>(
      {forward_search, handle, conv_desc, x_desc.data_type(), y_desc.size_in_bytes(), policy},
      [&](const ConvolutionDescriptor& conv) {
        return get_convolution_forward_algorithm_v7(handle, x_desc, w_desc, conv, y_desc);
      },
      [&](const auto& algo) {
        return get_convolution_forward_workspace_size(handle, x_desc, w_desc, conv_desc, y_desc,
                                                      algo);
      },
      [&](const auto& algo, DeviceView<std::byte> workspace, void* y) {
        convolution_forward(handle, 1.0, x_desc, x, w_desc, w, conv_desc, algo, workspace.data(),
                            algo.workspace_bytes, 0.0, y_desc, y);
      });
}

Ranking<ConvolutionBwdDataAlgo> search_convolution_backward_data(
    const Handle& handle, const FilterDescriptor& w_desc, ConstBufferRef w,
    const TensorDescriptor& dy_desc, ConstBufferRef dy, const ConvolutionDescriptor& conv_desc,
    const TensorDescriptor& dx_desc, const SearchPolicy& policy) {
  const detail::Checks check(backward_data_search, handle.device());
  check.tensor("w", w, w_desc);
  check.tensor("dy", dy, dy_desc);
  return search_convolution_backward_data(handle, w_desc, w.data(), dy_desc, dy.data(), conv_desc,
                                          dx_desc, policy);
}

Ranking<ConvolutionBwdDataAlgo> search_convolution_backward_data(
    const Handle& handle, const FilterDescriptor& w_desc, ConstRawPointer w,
    const TensorDescriptor& dy_desc, ConstRawPointer dy, const ConvolutionDescriptor& conv_desc,
    const TensorDescriptor& dx_desc, const SearchPolicy& policy) {
  return search<ConvolutionBwdDataAlgo>(
      {backward_data_search, handle, conv_desc, dy_desc.data_type(), dx_desc.size_in_bytes(),
       policy},
      [&](const ConvolutionDescriptor& conv) {
        return get_convolution_backward_data_algorithm_v7(handle, w_desc, dy_desc, conv, dx_desc);
      },
      [&](const auto& algo) {
        return get_convolution_backward_data_workspace_size(handle, w_desc, dy_desc, conv_desc,
                                                            dx_desc, algo);
      },
      [&](const auto& algo, DeviceView<std::byte> workspace, void* dx) {
        convolution_backward_data(handle, 1.0, w_desc, w, dy_desc, dy, conv_desc, algo,
                                  workspace.data(), algo.workspace_bytes, 0.0, dx_desc, dx);
      });
}

Ranking<ConvolutionBwdFilterAlgo> search_convolution_backward_filter(
    const Handle& handle, const TensorDescriptor& x_desc, ConstBufferRef x,
    const TensorDescriptor& dy_desc, ConstBufferRef dy, const ConvolutionDescriptor& conv_desc,
    const FilterDescriptor& dw_desc, const SearchPolicy& policy) {
  const detail::Checks check(backward_filter_search, handle.device());
  check.tensor("x", x, x_desc);
  check.tensor("dy", dy, dy_desc);
  return search_convolution_backward_filter(handle, x_desc, x.data(), dy_desc, dy.data(), conv_desc,
                                            dw_desc, policy);
}

Ranking<ConvolutionBwdFilterAlgo> search_convolution_backward_filter(
    const Handle& handle, const TensorDescriptor& x_desc, ConstRawPointer x,
    const TensorDescriptor& dy_desc, ConstRawPointer dy, const ConvolutionDescriptor& conv_desc,
    const FilterDescriptor& dw_desc, const SearchPolicy& policy) {
  return search<ConvolutionBwdFilterAlgo>(
      {backward_filter_search, handle, conv_desc, x_desc.data_type(), dw_desc.size_in_bytes(),
       policy},
      [&](const ConvolutionDescriptor& conv) {
        return get_convolution_backward_filter_algorithm_v7(handle, x_desc, dy_desc, conv, dw_desc);
      },
      [&](const auto& algo) {
        return get_convolution_backward_filter_workspace_size(handle, x_desc, dy_desc, conv_desc,
                                                              dw_desc, algo);
      },
      [&](const auto& algo, DeviceView<std::byte> workspace, void* dw) {
        convolution_backward_filter(handle, 1.0, x_desc, x, dy_desc, dy, conv_desc, algo,
                                    workspace.data(), algo.workspace_bytes, 0.0, dw_desc, dw);
      });
}

}  // namespace cudnnpp
