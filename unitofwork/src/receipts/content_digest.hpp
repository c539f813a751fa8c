#pragma once

#include "tracking/changes.hpp"

#include <string>

namespace holdfast::detail {

/// Of the state that the work leads to, less drawn keys and stamps, so that a double click gives the same twice.
/// Stored receipts hold it, so it must come out the same in every release.
std::string content_digest(const Work& work, const Changes& changes);

/// Of the settings that the work runs under, however they are ordered or their names are capitalised.
std::string settings_digest(const Work& work);

}  // namespace holdfast::detail
