// Built with CUDNN_WARN_DEPRECATED and -Werror: our headers must raise no warning.

#include <cudnnpp/cudnnpp.hpp>

cudnnpp::Shape pooled(const cudnnpp::TensorDescriptor& x) {
  const cudnnpp::PoolingDescriptor deprecated_in_c(cudnnpp::PoolingMode::max, {2, 2});
  return get_pooling_nd_forward_output_dim(deprecated_in_c, x);
}
