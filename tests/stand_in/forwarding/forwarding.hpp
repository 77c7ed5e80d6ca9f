#pragma once

// Each C function has a case that calls its wrapper with distinct values, and says what must
// arrive.

#include <gmock/gmock.h>

#include <map>

#include "stand_in/fake/stand_in.hpp"

namespace cudnnpp::test {

class Forwarding {
 public:
  using Case = std::function<void(Forwarding&)>;

  static bool add(const std::string& c_name, Case how);
  static std::map<std::string, Case>& cases();

  explicit Forwarding(std::string c_name) : c_name(std::move(c_name)) {}

  /// Expects one call of the C function on the first of these arguments, and that it has them all.
  template <class Action>
  auto expect(const Action& action, const std::vector<Expected>& arguments) {
    const Watch watch(*this, arguments);
    return action();
  }

  std::string c_name;
  Handle handle;
  /// Plays the C function's part, where the wrapper reads what it wrote.
  std::function<void(const stand_in::Call&)> play;
  /// What the C function returns, where the real one is not to be reached.
  std::optional<long> result;
  int watched = 0;

 private:
  class Watch {
   public:
    Watch(Forwarding& owner, const std::vector<Expected>& arguments);
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch();

   private:
    int calls_ = 0;
    stand_in::Recording recording_;
  };
};

/// Create is called once, destroy is called once with what it made, and C can take over in between.
template <class Make, class... Told>
void expect_lifecycle(Forwarding& f, const std::string& destroy, const Make& make,
                      const Told&... told) {
  using Class = decltype(make());
  void* made = nullptr;
  std::vector<void*> destroyed;
  int creations = 0;
  const stand_in::Recording recording([&](const stand_in::Call& call) {
    if (call.function == destroy) destroyed.push_back(call.arguments[0].pointer);
    creations += call.function == f.c_name ? 1 : 0;
    return std::nullopt;
  });
  {
    std::optional<Class> owner = make();
    made = owner->native();
    ASSERT_NE(made, nullptr);
    static_cast<void>(Class::borrow(owner->native(), told...));
    EXPECT_EQ(std::ranges::count(destroyed, made), 0);
    const auto released = owner->release();
    EXPECT_EQ(owner->native(), nullptr);
    owner.reset();
    EXPECT_EQ(std::ranges::count(destroyed, made), 0);
    if constexpr (requires { released.native; }) {
      owner = Class::adopt(released.native, told...);
    } else {
      owner = Class::adopt(released, told...);
    }
    EXPECT_EQ(owner->native(), made);
  }
  EXPECT_EQ(std::ranges::count(destroyed, made), 1);
  EXPECT_GT(creations, 0);
  ++f.watched;
}

using Ints = std::vector<int>;
using stand_in::fake_size;
using testing::FieldsAre;

/// The address of an output.
inline constexpr auto out = somewhere;

inline TensorDescriptor any_tensor(DataType type = DataType::float32) {
  return TensorDescriptor(type, nchw(2, 3, 8, 9));
}

}  // namespace cudnnpp::test

#define FORWARDS(c_name)                                             \
  void case_##c_name(Forwarding& f);                                 \
  const bool has_##c_name = Forwarding::add(#c_name, case_##c_name); \
  void case_##c_name(Forwarding& f)

/// The C arguments come first, in parentheses. Gives the wrapper's result.
#define ARRIVE(arguments, ...) f.expect([&] { return __VA_ARGS__; }, {ARRIVE_LIST arguments})
#define ARRIVE_LIST(...) __VA_ARGS__

/// The arguments are the C++ object, in parentheses, and what `borrow` must be told.
#define FORWARDS_LIFECYCLE(create, destroy, object, ...)                                          \
  FORWARDS(create) {                                                                              \
    expect_lifecycle(f, #destroy, [&] { return ARRIVE_LIST object; } __VA_OPT__(, ) __VA_ARGS__); \
  }                                                                                               \
  FORWARDS(destroy) {                                                                             \
    f.c_name = #create;                                                                           \
    case_##create(f);                                                                             \
  }
