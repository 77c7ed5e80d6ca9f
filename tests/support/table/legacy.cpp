#include "support/table/table.hpp"
namespace cudnnpp::test {
Rows legacy_rows() { return {}; }
}  // namespace cudnnpp::test
