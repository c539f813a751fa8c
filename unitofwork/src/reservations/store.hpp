#pragma once

// The SQL on holdfast.reservations that concerns all of one owner's, and needs no counter's row.

#include "tracking/work.hpp"

#include <string>
#include <vector>

namespace holdfast::detail::reservations {

/// Whether the model has any counter that can be reserved.
bool are_mapped(const Schema& schema);

/// What the work believes that it has reserved.
std::vector<ReservedAmount> claimed_by(const Work& work);

/// Gives up whatever the owner has beyond `kept`.
Statement keep_only(const std::string& owner, const std::vector<ReservedAmount>& kept);
Statement release_all(const std::string& owner);
Statement release(const std::string& owner, const std::string& resource, const std::string& column);

/// Starts each live lease afresh.
Statement renew_live(const std::string& owner);

Statement hand_over(const std::string& draft, const std::string& to);
Statement sweep();

}  // namespace holdfast::detail::reservations
