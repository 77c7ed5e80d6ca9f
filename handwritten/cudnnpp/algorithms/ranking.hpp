#pragma once

#include <cudnnpp/algorithms/candidate.hpp>
#include <iosfwd>
#include <utility>
#include <vector>

namespace cudnnpp {
namespace detail {

struct TableRow {
  std::string algorithm;
  CandidateFacts facts;
};

/// The positions of the candidates, fastest first. Those with no time follow, in their own order.
std::vector<std::size_t> best_first(const std::vector<CandidateFacts>& candidates);
[[noreturn]] void raise_none_usable(const std::string& search, const std::vector<Refusal>& refused);
std::ostream& print_table(std::ostream& out, const std::vector<TableRow>& usable,
                          const std::vector<Refusal>& refused);

}  // namespace detail

/// The result of every search: at least one usable candidate, best first, and the refused ones.
template <class Algorithm>
class Ranking {
 public:
  using value_type = Candidate<Algorithm>;
  using const_iterator = typename std::vector<value_type>::const_iterator;

  /// Throws `NotSupported`, with every refusal's reason, if no candidate is usable.
  Ranking(std::string search, std::vector<value_type> usable, std::vector<Refusal> refused)
      : search_(std::move(search)), refused_(std::move(refused)) {
    if (usable.empty()) detail::raise_none_usable(search_, refused_);
    for (const std::size_t index : detail::best_first({usable.begin(), usable.end()})) {
      usable_.push_back(std::move(usable[index]));
    }
  }

  [[nodiscard]] const value_type& best() const& noexcept { return usable_.front(); }
  [[nodiscard]] value_type best() && { return std::move(usable_.front()); }

  [[nodiscard]] std::size_t size() const noexcept { return usable_.size(); }
  [[nodiscard]] const_iterator begin() const noexcept { return usable_.begin(); }
  [[nodiscard]] const_iterator end() const noexcept { return usable_.end(); }
  const value_type& operator[](std::size_t place) const noexcept { return usable_[place]; }
  [[nodiscard]] const std::vector<Refusal>& refused() const noexcept { return refused_; }

  /// Moves the usable candidates out, best first.
  [[nodiscard]] std::vector<value_type> take() && { return std::move(usable_); }

  /// The ranking in which what the policy turns down is refused too.
  [[nodiscard]] Ranking under(const SearchPolicy& policy) const& {
    return Ranking(*this).under(policy);
  }

  [[nodiscard]] Ranking under(const SearchPolicy& policy) && {
    std::vector<value_type> allowed;
    for (value_type& candidate : usable_) {
      if (auto reason = objection(policy, candidate)) {
        refused_.push_back({to_string(candidate.algorithm), candidate.math_type,
                            Status::not_supported, std::move(*reason)});
      } else {
        allowed.push_back(std::move(candidate));
      }
    }
    return {std::move(search_), std::move(allowed), std::move(refused_)};
  }

  friend std::ostream& operator<<(std::ostream& out, const Ranking& ranking) {
    std::vector<detail::TableRow> rows;
    for (const value_type& each : ranking) rows.push_back({to_string(each.algorithm), each});
    return detail::print_table(out, rows, ranking.refused_);
  }

 private:
  std::string search_;
  std::vector<value_type> usable_;
  std::vector<Refusal> refused_;
};

}  // namespace cudnnpp
