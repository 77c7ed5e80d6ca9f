#include <dlfcn.h>

#include <algorithm>
#include <atomic>

#include "stand_in/fake/enter.hpp"

namespace stand_in {
namespace {

thread_local Recording* innermost = nullptr;
thread_local int real_depth = 0;

void fill_outputs(const Call& call) {
  static std::atomic<std::uintptr_t> next_handle = 0x10000;
  for (std::size_t position = 0; position < call.arguments.size(); ++position) {
    const CArgument& argument = call.arguments[position];
    const std::string_view type = argument.type;
    if (argument.pointer == nullptr) continue;
    if (type == "size_t*") *argument.as<std::size_t>() = fake_size(position);
    if (type == "int*") *argument.as<int>() = fake_count;
    if (type == "cudnnHandle_t*") *argument.as<std::uintptr_t>() = next_handle += 0x100;
  }
}

}  // namespace

const CArgument& Call::operator[](std::string_view name) const {
  const auto found = std::ranges::find(arguments, name, &CArgument::name);
  if (found == arguments.end()) throw std::out_of_range("no parameter " + std::string(name));
  return *found;
}

Recording::Recording(Hook hook) : hook(std::move(hook)), outer_(std::exchange(innermost, this)) {
  calls.reserve(1024);
}

Recording::~Recording() { innermost = outer_; }

long Recording::count(std::string_view function) const {
  return std::ranges::count(calls, function);
}

Hook returning(std::string_view function, long result) {
  return [=](const Call& call) {
    return call.function == function ? std::optional(result) : std::nullopt;
  };
}

Recording* recording() { return innermost; }

std::optional<long> intercept(const Call& call, Mode mode) {
  if (real_depth > 0) return std::nullopt;
  if (mode == Mode::fake) fill_outputs(call);
  std::optional<long> result;
  if (Recording* current = innermost) {
    current->calls.push_back(call.function);
    if (current->hook) {
      const RealCall unrecorded("cudnnGetVersion");
      result = current->hook(call);
    }
  }
  return mode == Mode::fake ? result.value_or(CUDNN_STATUS_SUCCESS) : result;
}

RealCall::RealCall(const char* function) {
  static void* const library = dlopen(CUDNNPP_REAL_CUDNN, RTLD_LAZY);
  address = library == nullptr ? nullptr : dlsym(library, function);
  if (address == nullptr) throw std::runtime_error(std::string("cannot load ") + function);
  ++real_depth;
}

RealCall::~RealCall() { --real_depth; }

}  // namespace stand_in
