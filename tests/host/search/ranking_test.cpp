#include <cudnnpp/algorithms/find_results.hpp>
#include <cudnnpp/convolution.hpp>
#include <random>

#include "support/errors.hpp"

using namespace cudnnpp;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

CUDNNPP_ALLOW_DEPRECATED_BEGIN

namespace {

using Algo = ConvolutionFwdAlgo;
using Row = cudnnConvolutionFwdAlgoPerf_t;

Row row(Algo algo, float milliseconds, std::size_t memory = 0, Status status = Status::success,
        MathType math = MathType::tensor_op_math) {
  Row made{};
  made.algo = to_c(algo);
  made.status = to_c(status);
  made.time = milliseconds;
  made.memory = memory;
  made.determinism = CUDNN_DETERMINISTIC;
  made.mathType = to_c(math);
  return made;
}

Ranking<Algo> ranked(const std::vector<Row>& rows, int returned) {
  return detail::rank_rows("find", rows, returned, DataType::float16, MathType::tensor_op_math);
}

std::vector<Algo> algorithms(const Ranking<Algo>& ranking) {
  std::vector<Algo> listed;
  for (const auto& candidate : ranking) listed.push_back(candidate.algorithm);
  return listed;
}

}  // namespace

TEST(FindRows, FailedRowsAreKeptApartAndUnreturnedOnesIgnored) {
  const auto ranking = ranked({row(Algo::fft, -1, 0, Status::not_supported), row(Algo::gemm, 2),
                               row(Algo::implicit_gemm, 0.5), row(Algo::winograd, 0)},
                              3);
  EXPECT_THAT(algorithms(ranking), ElementsAre(Algo::implicit_gemm, Algo::gemm));
  EXPECT_EQ(ranking.best().microseconds, 500);
  ASSERT_EQ(ranking.refused().size(), 1U);
  EXPECT_EQ(ranking.refused()[0].algorithm, "fft");
  EXPECT_EQ(ranking.refused()[0].status, Status::not_supported);
}

TEST(FindRows, NoUsableRowIsAnErrorWithTheReasons) {
  const std::vector rows{row(Algo::fft, -1, 0, Status::not_supported), row(Algo::gemm, 1)};
  EXPECT_THROW(ranked(rows, 1), NotSupported);
  EXPECT_THAT(ERROR_OF(ranked(rows, 1)).what(),
              AllOf(HasSubstr("fft"), HasSubstr("not_supported")));
  EXPECT_THROW(ranked(rows, 0), NotSupported);
}

TEST(FindRows, UntimedRowsKeepTheHeuristicsOrder) {
  const auto ranking = ranked({row(Algo::fft, -1), row(Algo::gemm, -1), row(Algo::direct, -1)}, 3);
  EXPECT_THAT(algorithms(ranking), ElementsAre(Algo::fft, Algo::gemm, Algo::direct));
  EXPECT_FALSE(ranking.best().microseconds);
}

TEST(FindRows, AlgorithmMathTypeAndWorkspaceTravelTogether) {
  const auto best =
      ranked({row(Algo::gemm, 1, 96, Status::success, MathType::default_math)}, 1).best();
  EXPECT_EQ(best.workspace_bytes, 96U);
  const AlgorithmChoice<Algo> choice = best;
  EXPECT_EQ(choice.algorithm(), Algo::gemm);

  const ConvolutionDescriptor conv;
  EXPECT_EQ(conv.math_type_for(DataType::float16), MathType::tensor_op_math);
  cudnnMathType_t applied{};
  ASSERT_EQ(
      cudnnGetConvolutionMathType(
          conv.native_for(conv.math_type_for(DataType::float16, choice.math_type())), &applied),
      CUDNN_STATUS_SUCCESS);
  EXPECT_EQ(applied, CUDNN_DEFAULT_MATH);
}

TEST(Policy, TheWorkspaceCapLeavesTheBestThatFits) {
  const auto ranking =
      ranked({row(Algo::fft, 1, 1001), row(Algo::gemm, 2, 1000), row(Algo::implicit_gemm, 3)}, 3);
  const auto capped = ranking.under({.max_workspace_bytes = 1000});
  EXPECT_THAT(algorithms(capped), ElementsAre(Algo::gemm, Algo::implicit_gemm));
  EXPECT_THAT(capped.refused().at(0).reason, AllOf(HasSubstr("1001"), HasSubstr("1000")));
  EXPECT_EQ(ranking.under({.max_workspace_bytes = 0}).best().algorithm, Algo::implicit_gemm);
  EXPECT_EQ(ranking.best().algorithm, Algo::fft);
}

TEST(Policy, Tf32IsOffUntilAllowed) {
  const Ranking<Algo> ranking(
      "find",
      {{{.rounds_float32 = true, .microseconds = 1}, Algo::gemm}, {{.microseconds = 2}, Algo::fft}},
      {});
  EXPECT_EQ(ranking.under({}).best().algorithm, Algo::fft);
  EXPECT_EQ(ranking.under({.allow_tf32 = true}).best().algorithm, Algo::gemm);
}

TEST(Policy, DeterminismThatNoCandidateHasIsAnError) {
  const Ranking<Algo> ranking("find", {{{.deterministic = false}, Algo::gemm}}, {});
  EXPECT_THAT(ERROR_OF(ranking.under({.deterministic = true})).what(),
              AllOf(HasSubstr("no candidate qualifies"), HasSubstr("not deterministic")));
}

TEST(Policy, RandomFieldsGiveTheFastestAllowedAndLoseNoCandidate) {
  std::mt19937 random(4);
  const auto coin = [&] { return random() % 2 == 0; };
  for (int trial = 0; trial < 500; ++trial) {
    const SearchPolicy policy{random() % 100, coin(), coin()};
    std::vector<Candidate<Algo>> field(1 + random() % 12);
    std::vector<double> allowed;
    for (auto& each : field) {
      each = {{MathType::default_math, random() % 100, coin(), coin(), random() % 50}, Algo::gemm};
      if (each.workspace_bytes <= policy.max_workspace_bytes &&
          (each.deterministic || !policy.deterministic) &&
          (policy.allow_tf32 || !each.rounds_float32)) {
        allowed.push_back(each.microseconds.value_or(-1));
      }
    }
    const Ranking<Algo> all("find", field, {});
    if (allowed.empty()) {
      EXPECT_THROW(static_cast<void>(all.under(policy)), NotSupported);
      continue;
    }
    const auto ranking = all.under(policy);
    std::vector<double> times;
    for (const auto& each : ranking) times.push_back(each.microseconds.value_or(-1));
    std::ranges::sort(allowed);
    EXPECT_EQ(times, allowed);
    EXPECT_EQ(ranking.size() + ranking.refused().size(), field.size());
  }
}

TEST(Ranking, PrintsAsATable) {
  const auto ranking =
      ranked({row(Algo::gemm, 0.25, 64), row(Algo::fft, -1, 0, Status::not_supported)}, 2);
  EXPECT_EQ(test::printed(ranking),
            "algorithm  math type       time (us)  workspace  deterministic\n"
            "gemm       tensor_op_math  250.0      64         yes\n"
            "refused: fft with tensor_op_math: cuDNN says not_supported\n");
}

CUDNNPP_ALLOW_DEPRECATED_END
