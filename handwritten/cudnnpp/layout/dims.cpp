#include <cudnnpp/constants.hpp>
#include <cudnnpp/layout/dims.hpp>
#include <ostream>

namespace cudnnpp {

static_assert(Dims::capacity > dim_max);

void Dims::raise_too_many() {
  detail::raise({.argument = "dims",
                 .problem = "has too many entries",
                 .needed = "at most " + std::to_string(dim_max),
                 .given = "more than " + std::to_string(capacity)});
}

std::string to_string(const Dims& dims) {
  std::string entries;
  for (const std::int64_t dim : dims) {
    entries.append(entries.empty() ? "" : ", ").append(std::to_string(dim));
  }
  return "{" + entries + "}";
}

std::ostream& operator<<(std::ostream& out, const Dims& dims) { return out << to_string(dims); }

}  // namespace cudnnpp
