#pragma once

#include "tracking/step.hpp"

namespace holdfast::detail {

/// Replaces the work's message with the same topic and key. Throws `UsageError` for one that is outside the limits.
void publish(Work& work, const std::string& topic, const std::string& key, const std::string& payload);

/// Throws `UsageError` if a message is older than a merge.
void require_current_messages(const Work& work);

void add_outbox_steps(Steps& steps, const Work& work);

}  // namespace holdfast::detail
