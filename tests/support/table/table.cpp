#include "support/table/table.hpp"

#include "support/errors.hpp"

namespace cudnnpp::test {

TensorDescriptor& Trial::tensor(const Shape& shape, DataType type) {
  return tensors_.emplace_back(type, shape);
}

FilterDescriptor& Trial::filter(const Shape& shape, DataType type) {
  return filters_.emplace_back(type, shape);
}

Array& Trial::data(const char* name, std::size_t count, DataType type) {
  return buffers_.emplace_back(Array::random(type, count, 0.1, 1), name, Kind::described);
}

Buffer& Trial::ints(const char* name, const std::vector<int>& values) {
  return buffers_.emplace_back(Array::ints({values.begin(), values.end()}), name, Kind::described);
}

Array& Trial::typed(const char* name, std::size_t count, DataType type) {
  return buffers_.emplace_back(Array::random(type, count, 0.1, 1), name, Kind::typed);
}

Buffer& Trial::scratch(const char* name, std::size_t bytes) {
  return buffers_.emplace_back(Array::bytes(bytes), name, Kind::scratch);
}

Rows all_rows() {
  Rows rows;
  for (const Rows& part : {elementwise_rows(), normalization_rows(), convolution_rows(),
                           sequence_rows(), rnn_before_9_rows(), streamed_rows()}) {
    rows.insert(rows.end(), part.begin(), part.end());
  }
  return rows;
}

namespace {

Error refusal(Invocation& invocation, Buffer& buffer, BufferRef pose, const char* fault) {
  SCOPED_TRACE(buffer.name + " is " + fault);
  buffer.pose_as(pose);
  Error error = ERROR_OF(invocation.call(Overload::checked));
  buffer.pose_as(std::nullopt);
  EXPECT_EQ(error.argument(), buffer.name) << error.what();
  EXPECT_EQ(error.function(), invocation.c_name);
  return error;
}

}  // namespace

void expect_refusals(Invocation& invocation, bool is_real_cudnn) {
  for (Buffer* buffer : invocation.buffers) {
    const BufferRef whole = buffer->ref();
    const DataType type = buffer->type();
    const std::size_t bytes = whole.size_in_bytes();
    if (bytes == 0) continue;
    if (buffer->has_size && (is_real_cudnn || buffer->kind == Kind::described)) {
      const std::size_t fewer = bytes - element_size(type);
      const Error error = refusal(invocation, *buffer, whole.as(type, 0, fewer), "short");
      EXPECT_EQ(error.needed(), std::to_string(bytes) + " bytes") << buffer->name;
      EXPECT_EQ(error.given(), std::to_string(fewer) + " bytes") << buffer->name;
    }
    Workspace roomy(8 * bytes + 16);
    if (buffer->kind != Kind::scratch) {
      refusal(invocation, *buffer, BufferRef(roomy).as(DataType::uint8), "of the wrong type");
    }
    refusal(invocation, *buffer, BufferRef(roomy).as(type, 1), "misaligned");
  }
}

}  // namespace cudnnpp::test
