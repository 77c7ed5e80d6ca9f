#include "stand_in/forwarding/forwarding.hpp"

#include "support/table/table.hpp"

namespace cudnnpp::test {

std::map<std::string, Forwarding::Case>& Forwarding::cases() {
  static std::map<std::string, Case> all;
  return all;
}

bool Forwarding::add(const std::string& c_name, Case how) {
  return cases().emplace(c_name, std::move(how)).second;
}

Forwarding::Watch::Watch(Forwarding& owner, const std::vector<Expected>& arguments) {
  ++owner.watched;
  recording_.hook = [this, &owner, &arguments](const stand_in::Call& call) {
    // A descriptor's twins are set by the same function, so the first argument picks the call.
    if (call.function == owner.c_name &&
        (arguments.empty() || arguments[0].matches(call.arguments[0]))) {
      ++calls_;
      EXPECT_EQ(call.arguments.size(), arguments.size());
      for (std::size_t n = 0; n < std::min(arguments.size(), call.arguments.size()); ++n) {
        EXPECT_TRUE(arguments[n].matches(call.arguments[n]))
            << call.arguments[n].name << " arrived as " << call.arguments[n].number;
      }
    }
    if (owner.play && call.function == owner.c_name) owner.play(call);
    return call.function == owner.c_name ? owner.result : std::nullopt;
  };
}

Forwarding::Watch::~Watch() { EXPECT_EQ(calls_, 1); }

namespace {

using EveryFunction = testing::TestWithParam<std::string>;

TEST_P(EveryFunction, GetsEachArgumentOnceInItsPlace) {
  Forwarding f(GetParam());
  for (const Row& row : all_rows()) {
    if (row.c_name != GetParam()) continue;
    row.examine(f.handle, [&](Invocation& invocation) {
      for (const Overload overload : {Overload::checked, Overload::raw}) {
        SCOPED_TRACE(to_string(overload));
        f.expect([&] { invocation.call(overload); }, invocation.c_arguments);
      }
    });
  }
  if (const auto found = Forwarding::cases().find(GetParam()); found != Forwarding::cases().end()) {
    found->second(f);
  }
  EXPECT_GT(f.watched, 0) << GetParam() << " has no case";
}

INSTANTIATE_TEST_SUITE_P(, EveryFunction, testing::ValuesIn(stand_in::function_names()),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace cudnnpp::test
