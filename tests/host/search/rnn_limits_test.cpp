#include <gmock/gmock.h>

#include <cudnnpp/algorithms/rnn_limits.hpp>

#ifdef CUDNNPP_HAS_RNN_FORWARD

using namespace cudnnpp;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;

namespace {

std::optional<std::string> limit(RnnAlgo algo, const List<int>& lengths,
                                 RnnWork work = RnnWork::inference,
                                 RnnClipMode clip = RnnClipMode::none) {
  const RnnDescriptor rnn({.input_size = 8, .hidden_size = 8, .algo = algo, .clip_mode = clip});
  const RnnDataDescriptor x({.max_seq_length = 5, .vector_size = 8, .seq_lengths = lengths});
  return detail::rnn_limit(rnn, work, x, 2);
}

std::vector<MathType> math_types(DataType type, bool descriptor_allows, bool policy_allows) {
  const RnnDescriptor rnn(
      {.data_type = type, .input_size = 8, .hidden_size = 8, .allow_tf32 = descriptor_allows});
  return detail::rnn_math_types(rnn, {.allow_tf32 = policy_allows});
}

}  // namespace

TEST(RnnLimits, OnlyTheStandardAlgorithmTakesShortSequences) {
  EXPECT_FALSE(limit(RnnAlgo::standard, {5, 3}));
  for (const RnnAlgo algo : {RnnAlgo::persist_static, RnnAlgo::persist_dynamic}) {
    EXPECT_FALSE(limit(algo, {5, 5}));
    EXPECT_THAT(limit(algo, {5, 3}), Optional(HasSubstr("full length")));
    EXPECT_THAT(limit(algo, {3, 3}), Optional(HasSubstr("full length")));
  }
}

TEST(RnnLimits, OnlyTheCompiledAlgorithmIsTiedToItsBatchSize) {
  EXPECT_THAT(limit(RnnAlgo::persist_dynamic, {5}), Optional(HasSubstr("batch of 2")));
  EXPECT_FALSE(limit(RnnAlgo::persist_static, {5}));
}

TEST(RnnLimits, ClippedCellsAreNotTrainedWithPersistStatic) {
  const RnnClipMode clip = RnnClipMode::minmax;
  EXPECT_FALSE(limit(RnnAlgo::persist_static, {5, 5}, RnnWork::inference, clip));
  EXPECT_TRUE(limit(RnnAlgo::persist_static, {5, 5}, RnnWork::training_forward, clip));
  EXPECT_TRUE(limit(RnnAlgo::persist_static, {5, 5}, RnnWork::training_step, clip));
  EXPECT_FALSE(limit(RnnAlgo::persist_dynamic, {5, 5}, RnnWork::training_step, clip));
}

TEST(RnnMathTypes, ThePolicyAloneLetsTf32In) {
  EXPECT_THAT(math_types(DataType::float32, true, false), ElementsAre(MathType::fma_math));
  EXPECT_THAT(math_types(DataType::float32, false, true),
              ElementsAre(MathType::default_math, MathType::fma_math));
  EXPECT_THAT(math_types(DataType::float16, false, false),
              ElementsAre(MathType::tensor_op_math, MathType::default_math));
  EXPECT_THAT(math_types(DataType::float64, true, true), ElementsAre(MathType::default_math));
}

#endif
