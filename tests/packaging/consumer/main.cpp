#include <cudnnpp/cudnnpp.hpp>
#include <iostream>

int main() try {
  using namespace cudnnpp;
  const TensorDescriptor images(DataType::float32, nhwc(2, 5, 7, 3));
  std::cout << images.get_size_in_bytes() << " bytes, "
            << (get_version() == CUDNN_VERSION ? "the same" : "another") << " cuDNN\n";
} catch (const cudnnpp::Error& error) {
  std::cout << error.what() << "\n";
}
