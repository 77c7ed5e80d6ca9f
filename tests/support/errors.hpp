#pragma once

#include <gmock/gmock.h>

#include <cudnnpp/error.hpp>
#include <sstream>
#include <stdexcept>

namespace cudnnpp::test {

/// The error that the call throws. The test fails if it throws none.
template <class Call>
Error error_of(const Call& call) {
  try {
    call();
  } catch (const Error& error) {
    return error;
  }
  ADD_FAILURE() << "no cudnnpp::Error was thrown";
  return Error({.status = Status::success, .problem = "nothing was thrown"});
}

template <class T>
std::string printed(const T& value) {
  std::ostringstream out;
  out << value;
  return out.str();
}

}  // namespace cudnnpp::test

#define ERROR_OF(...) ::cudnnpp::test::error_of([&] { static_cast<void>(__VA_ARGS__); })
