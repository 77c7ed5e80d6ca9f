#include <cudnnpp/cudnnpp.hpp>

#include "support/errors.hpp"

namespace cudnnpp::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

TEST(Log, GetsEveryLineUntilTheSubscriptionEnds) {
  std::vector<std::string> lines;
  {
    const auto subscription = set_callback(sev_info_en, [&](const LogMessage& message) {
      lines.insert(lines.end(), message.lines.begin(), message.lines.end());
    });
    const LrnDescriptor logged(7);
  }
  EXPECT_THAT(lines, Contains(HasSubstr("cudnnSetLRNDescriptor")));
  EXPECT_THAT(lines, Contains(HasSubstr("val=0.75")));
  lines.clear();
  const LrnDescriptor unlogged(7);
  EXPECT_TRUE(lines.empty());
  EXPECT_EQ(get_callback().function, nullptr);
}

TEST(Log, AnExceptionDoesNotCrossIntoC) {
  int calls = 0;
  const auto subscription = set_callback(sev_info_en, [&](const LogMessage&) {
    ++calls;
    throw std::runtime_error("from the log function");
  });
  EXPECT_EQ(LrnDescriptor(7).get().n, 7U);
  EXPECT_GT(calls, 0);
}

TEST(Log, AReplacedSubscriptionLeavesItsSuccessorAlone) {
  int calls = 0;
  auto subscription = set_callback(sev_info_en, [](const LogMessage&) {});
  subscription = set_callback(sev_info_en, [&](const LogMessage&) { ++calls; });
  calls = 0;
  const LrnDescriptor logged(7);
  EXPECT_GT(calls, 0);
}

}  // namespace
}  // namespace cudnnpp::test
