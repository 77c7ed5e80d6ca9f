#include <cudnnpp/cudnnpp.hpp>

#include "support/errors.hpp"

namespace cudnnpp::test {
namespace {

static_assert(to_c(DataType::float16) == CUDNN_DATA_HALF);
static_assert(to_c(ConvolutionBwdFilterAlgo::algo_3) == CUDNN_CONVOLUTION_BWD_FILTER_ALGO_3);
static_assert(from_c(CUDNN_OP_TENSOR_NOT) == OpTensorOp::not_);
static_assert(lrn_min_k == CUDNN_LRN_MIN_K);
static_assert(!std::convertible_to<DataType, int>);

TEST(Enums, PrintAndParseByName) {
  EXPECT_EQ(printed(SoftmaxAlgorithm::accurate), "accurate");
  EXPECT_EQ(from_string<OpTensorOp>("not"), OpTensorOp::not_);
  for (const EnumEntry& entry : enum_table<Status>().entries) {
    const auto status = from_string<Status>(entry.name);
    EXPECT_EQ(static_cast<int>(status), entry.value);
    EXPECT_EQ(from_string<Status>(to_string(status)), status);
  }
}

TEST(Enums, AValueUnknownToTheHeaderPrintsAsANumber) {
  EXPECT_EQ(printed(static_cast<SoftmaxMode>(77)), "77");
}

TEST(Enums, AnUnknownNameIsRefusedWithTheKnownOnes) {
  EXPECT_STREQ(ERROR_OF(from_string<SoftmaxMode>("pixel")).what(),
               "'name' is no SoftmaxMode: needs one of instance, channel, given 'pixel'");
}

TEST(Enums, LeaveOutTheCountSentinel) {
  EXPECT_EQ(enum_table<ConvolutionFwdAlgo>().entries.size(), 8U);
}

}  // namespace
}  // namespace cudnnpp::test
