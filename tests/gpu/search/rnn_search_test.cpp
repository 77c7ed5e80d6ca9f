#include "capture.hpp"
#include "rnn_batch.hpp"
#include "support/gpu.hpp"

#ifdef CUDNNPP_HAS_RNN_FORWARD

using namespace cudnnpp;
using test::Array;
using test::RnnBatch;
using testing::HasSubstr;

namespace {

constexpr RnnWork step = RnnWork::training_step;

std::vector<int> full(std::size_t batch, int length) { return std::vector(batch, length); }

class RnnSearch : public test::GpuTest {
 protected:
  static RnnRanking search(const RnnDescriptor& rnn, RnnWork work, RnnBatch& batch, Array& weights,
                           const SearchPolicy& policy = {}) {
    return search_rnn(handle(), rnn, work, batch.x_desc(), batch.x().ref(), weights.ref(), policy);
  }

  /// `rnn` has the standard algorithm, and `batch` the same weights for both.
  static void expect_same(const RnnDescriptor& rnn, const ReadyRnn& ready, RnnWork work,
                          RnnBatch& batch) {
    const auto expected =
        batch.results(handle(), test::with_sizes(handle(), rnn, work, batch.x_desc()));
    const auto actual = batch.results(handle(), ready);
    for (std::size_t n = 0; n < expected.size(); ++n) {
      EXPECT_TRUE(test::close_to(actual[n], expected[n], 3 * test::tolerance(rnn.data_type())))
          << "result " << n << " of " << ready.descriptor << " on " << batch.x_desc();
    }
  }
};

struct Network {
  const char* name;
  RnnSettings settings;
  /// How many candidates there are at least, on a GPU that has persistent kernels.
  std::size_t candidates;
};

class RnnSearchOf : public RnnSearch, public testing::WithParamInterface<Network> {};

constexpr DataType half = DataType::float16;

INSTANTIATE_TEST_SUITE_P(
    Networks, RnnSearchOf,
    testing::Values(Network{"lstm", {.input_size = 40, .hidden_size = 128}, 3},
                    Network{
                        "half_lstm", {.data_type = half, .input_size = 128, .hidden_size = 256}, 4},
                    Network{"bidirectional_gru",
                            {.cell_mode = RnnMode::gru,
                             .input_size = 33,
                             .hidden_size = 64,
                             .num_layers = 2,
                             .dir_mode = DirectionMode::bidirectional},
                            3},
                    Network{"float64_tanh",
                            {.cell_mode = RnnMode::tanh,
                             .data_type = DataType::float64,
                             .input_size = 7,
                             .hidden_size = 20},
                            1},
                    Network{"projected", {.input_size = 16, .hidden_size = 64, .proj_size = 32}, 1},
                    Network{"clipped_half",
                            {.data_type = half,
                             .input_size = 128,
                             .hidden_size = 128,
                             .clip_mode = RnnClipMode::minmax,
                             .lclip = -0.9,
                             .rclip = 0.9},
                            3}),
    [](const auto& each) { return each.param.name; });

}  // namespace

TEST_P(RnnSearchOf, EveryCandidateAndEveryLaterBatchMatchesTheStandardAlgorithm) {
  const RnnDescriptor rnn(GetParam().settings);
  Array weights = test::random_weights(handle(), rnn);
  RnnBatch batch(rnn, weights, step, full(8, 12));
  const RnnRanking ranking = search(rnn, step, batch, weights);
  EXPECT_EQ(weights.values(), weights.initial());
  EXPECT_EQ(batch.x().values(), batch.x().initial());
  ASSERT_GE(ranking.size(), GetParam().candidates) << ranking;
  EXPECT_EQ(&ranking.ready(handle(), batch.x_desc()).descriptor, &ranking.descriptor(0));

  for (std::size_t place = 0; place < ranking.size(); ++place) {
    const ReadyRnn ready =
        test::with_sizes(handle(), ranking.descriptor(place), step, batch.x_desc());
    EXPECT_EQ(ready.descriptor.algo(), ranking[place].algorithm);
    EXPECT_EQ(ready.descriptor.math_type(), ranking[place].math_type);
    EXPECT_EQ(ready.workspace_bytes, ranking[place].workspace_bytes);
    expect_same(rnn, ready, step, batch);
  }
  for (const auto& lengths :
       {full(8, 31), full(8, 1), full(5, 12), full(1, 3), full(19, 4), {9, 7, 7, 1}}) {
    for (const auto layout :
         {RnnDataLayout::batch_major_unpacked, RnnDataLayout::seq_major_packed}) {
      RnnBatch later(rnn, weights, step, lengths, layout);
      expect_same(rnn, ranking.ready(handle(), later.x_desc()), step, later);
    }
  }
}

TEST_F(RnnSearch, EverySmallerBatchRunsWhateverWon) {
  for (const auto& [type, hidden] :
       {std::pair{half, 512}, {half, 1024}, {DataType::float32, 512}}) {
    const RnnDescriptor rnn({.data_type = type, .input_size = 64, .hidden_size = hidden});
    Array weights = test::random_weights(handle(), rnn);
    RnnBatch batch(rnn, weights, RnnWork::inference, full(16, 60));
    const RnnRanking ranking = search(rnn, RnnWork::inference, batch, weights);
    for (std::size_t size = 1; size <= 16; ++size) {
      RnnBatch later(rnn, weights, RnnWork::inference, full(size, 3));
      const ReadyRnn ready = ranking.ready(handle(), later.x_desc());
      EXPECT_EQ(ready.reserve_bytes, 0U);
      expect_same(rnn, ready, RnnWork::inference, later);
    }
  }
}

TEST_F(RnnSearch, WeightsLieInTheSamePlacesForEveryCandidate) {
  const RnnDescriptor rnn(
      {.data_type = half, .input_size = 40, .hidden_size = 128, .num_layers = 2});
  Array weights = test::random_weights(handle(), rnn);
  RnnBatch batch(rnn, weights, RnnWork::training_forward, full(8, 12));
  const RnnRanking ranking =
      search_rnn(handle(), rnn, RnnWork::training_forward, batch.x_desc(), batch.x().ref().data(),
                 weights.memory().size(), weights.ref().data());
  EXPECT_GT(ranking.ready(handle(), batch.x_desc()).reserve_bytes, 0U);
  const auto places = [&](const RnnDescriptor& each) {
    std::vector<const void*> addresses;
    for (int part = 0; part < 16; ++part) {
      const auto found = get_rnn_weight_params(handle(), each, part / 8, weights.ref(), part % 8);
      for (const auto* view : {&found.matrix, &found.bias}) {
        addresses.push_back(*view ? (*view)->buffer.data() : nullptr);
      }
    }
    return addresses;
  };
  for (std::size_t place = 0; place < ranking.size(); ++place) {
    EXPECT_EQ(places(ranking.descriptor(place)), places(rnn));
  }
}

TEST_F(RnnSearch, DropoutGoesOnAsIfThereHadBeenNoSearch) {
  const DropoutDescriptor dropout(handle(), 0.5F, 7);
  const DropoutDescriptor untouched(handle(), 0.5F, 7);
  const RnnDescriptor rnn(
      {.input_size = 32, .hidden_size = 32, .num_layers = 2, .dropout = dropout});
  const RnnDescriptor twin(
      {.input_size = 32, .hidden_size = 32, .num_layers = 2, .dropout = untouched});
  Array weights = test::random_weights(handle(), rnn);
  RnnBatch batch(rnn, weights, step, full(4, 6));

  const auto before = dropout.states().view().to_host();
  const RnnRanking ranking = search(rnn, step, batch, weights);
  EXPECT_TRUE(dropout.states().view().to_host() == before);
  expect_same(twin, ranking.ready(handle(), batch.x_desc()), step, batch);
  EXPECT_FALSE(dropout.states().view().to_host() == before);
}

TEST_F(RnnSearch, UnequalLengthsLeaveTheStandardAlgorithm) {
  const RnnDescriptor rnn({.input_size = 32, .hidden_size = 32});
  Array weights = test::random_weights(handle(), rnn);
  RnnBatch batch(rnn, weights, step, {3, 6, 2});
  const RnnRanking ranking = search(rnn, step, batch, weights);
  ASSERT_EQ(ranking.size(), 1U);
  EXPECT_EQ(ranking.best().algorithm, RnnAlgo::standard);
  EXPECT_THAT(test::printed(ranking), HasSubstr("full length"));
}

TEST_F(RnnSearch, ThePolicyHoldsForTheSearchAndForLaterBatches) {
  const RnnDescriptor rnn({.input_size = 128, .hidden_size = 128, .allow_tf32 = true});
  Array weights = test::random_weights(handle(), rnn);
  RnnBatch batch(rnn, weights, step, full(8, 12));
  const auto rounds = &CandidateFacts::rounds_float32;
  EXPECT_TRUE(std::ranges::any_of(search(rnn, step, batch, weights, {.allow_tf32 = true}), rounds));
  const RnnRanking all = search(rnn, step, batch, weights);
  EXPECT_TRUE(std::ranges::none_of(all, rounds));

  const std::size_t cap =
      std::ranges::min(all, {}, &CandidateFacts::workspace_bytes).workspace_bytes;
  const RnnRanking capped = search(rnn, step, batch, weights, {.max_workspace_bytes = cap});
  EXPECT_EQ(capped.ready(handle(), batch.x_desc()).workspace_bytes, cap);
  const RnnDataDescriptor longer({.max_seq_length = 5000, .batch_size = 8, .vector_size = 128});
  EXPECT_THAT(ERROR_OF(capped.ready(handle(), longer)).what(), HasSubstr("the cap is"));
  EXPECT_THROW(search(rnn, step, batch, weights, {.max_workspace_bytes = 0}), NotSupported);
}

#ifndef CUDNNPP_HAS_RNN_FORWARD_INFERENCE
TEST_F(RnnSearch, DeterministicCandidatesGiveIdenticalBits) {
  const RnnDescriptor rnn({.data_type = half, .input_size = 128, .hidden_size = 256});
  Array weights = test::random_weights(handle(), rnn);
  RnnBatch batch(rnn, weights, step, full(8, 12));
  const RnnRanking ranking = search(rnn, step, batch, weights, {.deterministic = true});
  for (std::size_t place = 0; place < ranking.size(); ++place) {
    const ReadyRnn ready =
        test::with_sizes(handle(), ranking.descriptor(place), step, batch.x_desc());
    const auto first = batch.results(handle(), ready);
    for (int run = 0; run < 10; ++run)
      ASSERT_TRUE(batch.results(handle(), ready) == first) << ready.descriptor;
  }
}
#endif

TEST_F(RnnSearch, ACapturingStreamIsRefusedAndStaysValid) {
  const RnnDescriptor rnn({.input_size = 32, .hidden_size = 32});
  Array weights = test::random_weights(handle(), rnn);
  RnnBatch batch(rnn, weights, step, full(2, 3));
  const test::Stream stream;
  const Handle on_stream(stream);
  test::expect_capture_survives(stream, [&] {
    EXPECT_THAT(
        ERROR_OF(search_rnn(on_stream, rnn, step, batch.x_desc(), batch.x().ref(), weights.ref()))
            .what(),
        HasSubstr("capturing"));
  });
}

TEST_F(RnnSearch, ASearchByDeviceTimeGivesWhatACudaGraphCanRun) {
  const RnnDescriptor rnn({.input_size = 128, .hidden_size = 128});
  Array weights = test::random_weights(handle(), rnn);
  RnnBatch batch(rnn, weights, step, full(2, 700));  // More launches than the GPU's queue holds.
  const test::Stream stream;
  const Handle on_stream(stream);
  const RnnRanking ranking = search_rnn(on_stream, rnn, step, batch.x_desc(), batch.x().ref(),
                                        weights.ref(), {.clock = Clock::device});
  for (std::size_t place = 0; place < ranking.size(); ++place) {
    batch.make_room(test::with_sizes(on_stream, ranking.descriptor(place), step, batch.x_desc()));
    test::expect_capture_survives(stream, [&] {
      EXPECT_EQ(ranking.ready(on_stream, batch.x_desc()).workspace_bytes,
                ranking.best().workspace_bytes);
      batch.run(on_stream, ranking.descriptor(place));
    });
  }
}

TEST_F(RnnSearch, LargeAndBrainFloatNetworksAreSearchedToo) {
  for (const auto& [type, hidden] :
       {std::pair{DataType::bfloat16, 96}, {DataType::float32, 1536}}) {
    const RnnDescriptor rnn({.data_type = type, .input_size = 8, .hidden_size = hidden});
    Array weights = test::random_weights(handle(), rnn);
    RnnBatch batch(rnn, weights, step, full(3, 10));
    const RnnRanking ranking = search(rnn, step, batch, weights);
    expect_same(rnn, ranking.ready(handle(), batch.x_desc()), step, batch);
  }
}

TEST_F(RnnSearch, BadArgumentsAreNoMatterOfSupport) {
  const RnnDescriptor rnn({.input_size = 32, .hidden_size = 32});
  Array weights = test::random_weights(handle(), rnn);
  RnnBatch batch(rnn, weights, step, full(2, 3));
  Array few = Array::zeros(DataType::float32, 16);
  EXPECT_EQ(ERROR_OF(search(rnn, step, batch, few)).argument(), "weight_space");
  EXPECT_EQ(ERROR_OF(search_rnn(handle(), rnn, step, batch.x_desc(), few.ref(), weights.ref()))
                .argument(),
            "x");
  const RnnDataDescriptor narrow({.vector_size = 16, .seq_lengths = {3, 3}});
  EXPECT_EQ(
      ERROR_OF(search_rnn(handle(), rnn, step, narrow, batch.x().ref(), weights.ref())).category(),
      Status::bad_param);
}

#endif
