// What search_rnn chooses, against every algorithm and math type timed to the end.
#include "gpu/search/rnn_batch.hpp"
#include "stopwatch.hpp"

using namespace cudnnpp;

namespace {

struct Case {
  const char* group;
  RnnMode cell;
  DataType type;
  int batch, hidden, steps;
  bool tf32 = false;
  int layers = 1;
  int directions = 1;

  [[nodiscard]] RnnWork work() const {
    return std::string_view(group) == "training" ? RnnWork::training_step : RnnWork::inference;
  }

  /// run.py reads this, to give PyTorch the same case.
  [[nodiscard]] std::string name() const {
    std::string text = std::string("rnn/") + group + "/" + to_string(cell) + "/" + to_string(type);
    for (const int value : {batch, hidden, steps, layers, directions, int{tf32}}) {
      text += "/" + std::to_string(value);
    }
    return text;
  }
};

constexpr RnnMode lstm = RnnMode::lstm, gru = RnnMode::gru;
constexpr DataType f32 = DataType::float32, f16 = DataType::float16;

// The search was written with the "baseline" cases at hand, and without the others.
constexpr std::array<Case, 20> cases{{
    {"baseline", lstm, f32, 1, 128, 256, true},
    {"baseline", lstm, f32, 16, 128, 256, true},
    {"baseline", lstm, f32, 16, 512, 100, true},
    {"baseline", lstm, f32, 64, 1024, 100, true},
    {"baseline", lstm, f16, 1, 128, 256},
    {"baseline", lstm, f16, 16, 128, 256},
    {"baseline", lstm, f16, 16, 512, 100},
    {"baseline", lstm, f16, 64, 1024, 100},
    {"other", gru, f32, 4, 256, 180},
    {"other", gru, f16, 32, 384, 75},
    {"other", gru, f16, 2, 96, 400, false, 2, 2},
    {"other", gru, f32, 48, 768, 40, true},
    {"other", lstm, f32, 3, 200, 150, false, 2},
    {"other", lstm, f16, 8, 320, 120, false, 1, 2},
    {"other", lstm, f16, 128, 256, 35, false, 3},
    {"other", lstm, f32, 24, 64, 500, true},
    {"training", lstm, f32, 8, 128, 200},
    {"training", lstm, f16, 32, 512, 70, false, 2},
    {"training", gru, f16, 16, 256, 150},
    {"training", gru, f32, 64, 640, 50, true},
}};

/// The largest difference of any result, relative to that result's largest value.
double largest_error(const std::vector<test::Values>& actual,
                     const std::vector<test::Values>& expected) {
  double worst = 0;
  for (std::size_t result = 0; result < expected.size(); ++result) {
    double scale = 0, error = 0;
    for (std::size_t n = 0; n < expected[result].size(); ++n) {
      if (!std::isfinite(actual[result][n])) throw std::runtime_error("a result is not finite");
      scale = std::max(scale, std::abs(expected[result][n]));
      error = std::max(error, std::abs(actual[result][n] - expected[result][n]));
    }
    worst = std::max(worst, error / scale);
  }
  return worst;
}

/// Every variant other than `chosen` that cuDNN runs. It grows the batch's scratch space to fit.
std::vector<RnnDescriptor> rivals(const Handle& handle, const Case& c, const RnnDescriptor& chosen,
                                  test::RnnBatch& batch) {
  std::vector<RnnDescriptor> found;
  for (const EnumEntry& algo : enum_table<RnnAlgo>().entries) {
    for (const MathType math :
         {MathType::fma_math, MathType::default_math, MathType::tensor_op_math}) {
      if (c.type == f32 && !c.tf32 && math != MathType::fma_math) continue;
      RnnSettings settings = chosen.settings();
      settings.algo = static_cast<RnnAlgo>(algo.value);
      settings.math_type = math;
      if (settings.algo == chosen.algo() && math == chosen.math_type()) continue;
      try {
        RnnDescriptor rival(settings);
        if (settings.algo == RnnAlgo::persist_dynamic) build_rnn_dynamic(handle, rival, c.batch);
        batch.make_room(test::with_sizes(handle, rival, c.work(), batch.x_desc()));
        bench::wall_time([&] { batch.run(handle, rival); });
        found.push_back(std::move(rival));
      } catch (const NotSupported&) {
        continue;
      }
    }
  }
  return found;
}

void measure(benchmark::State& state, const Case& c) {
  static const Handle handle;
  const RnnDescriptor standard(
      {.cell_mode = c.cell,
       .data_type = c.type,
       .input_size = c.hidden,
       .hidden_size = c.hidden,
       .num_layers = c.layers,
       .dir_mode = c.directions == 2 ? DirectionMode::bidirectional : DirectionMode::unidirectional,
       .allow_tf32 = c.tf32});
  test::Array weights = test::random_weights(handle, standard);
  test::RnnBatch batch(standard, weights, c.work(), std::vector<int>(c.batch, c.steps));

  std::optional<RnnRanking> ranking;
  state.counters["search_us"] = bench::wall_time([&] {
    ranking = search_rnn(handle, standard, c.work(), batch.x_desc(), batch.x().ref(), weights.ref(),
                         {.allow_tf32 = c.tf32});
  });
  const ReadyRnn ready = ranking->ready(handle, batch.x_desc());
  const RnnDescriptor& chosen = ready.descriptor;
  const auto expected =
      batch.results(handle, test::with_sizes(handle, standard, c.work(), batch.x_desc()));
  state.counters["error"] = largest_error(batch.results(handle, ready), expected);

  const std::vector<RnnDescriptor> others = rivals(handle, c, chosen, batch);
  std::vector<const RnnDescriptor*> field{&chosen};
  for (const RnnDescriptor& other : others) field.push_back(&other);
  std::vector<bench::Run> runs;
  for (const RnnDescriptor* each : field)
    runs.emplace_back([&, each] { batch.run(handle, *each); });
  const std::vector<double> times = bench::wall_times(runs);

  const auto label = [](const RnnDescriptor& rnn) {
    return to_string(rnn.algo()) + " " + to_string(rnn.math_type());
  };
  state.SetLabel(label(chosen));
  state.counters["chosen_us"] = times[0];
  state.counters["best_us"] = std::ranges::min(times);
  for (std::size_t n = 0; n < field.size(); ++n) {
    state.counters[label(*field[n])] = times[n];
    if (label(*field[n]) == label(standard)) state.counters["standard_us"] = times[n];
  }
}

[[maybe_unused]] const bool added = [] {
  for (const Case& c : cases) bench::add_once(c.name(), [&c](auto& state) { measure(state, c); });
  return true;
}();

}  // namespace
