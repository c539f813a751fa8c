#include "outbox/publishing.hpp"

#include <holdfast/orm/detail/digest.hpp>
#include <holdfast/orm/detail/limits.hpp>

#include <fmt/core.h>

#include <set>

namespace holdfast::detail {
namespace {

/// Stored messages depend on this staying as it is.
std::int64_t lane_of(const std::string& tenant, const PendingMessage& message) {
    return std::stoll(sha256(*to_value(std::vector{tenant, message.topic, message.key})).substr(0, 15), nullptr, 16);
}

}  // namespace

void publish(Work& work, const std::string& topic, const std::string& key, const std::string& payload) {
    constexpr std::size_t most_bytes = 16 << 20;
    require_short_name("a topic", topic);
    require_short_name("a message's key", key);
    if (topic.empty() || payload.size() > most_bytes) {
        throw UsageError{"Cannot publish a message that has no topic, or a payload of over 16 MiB."};
    }
    PendingMessage message{*to_value(topic), *to_value(key), *to_value(payload)};
    work.messages[{topic, key}] = std::move(message);
}

void require_current_messages(const Work& work) {
    for (const auto& [name, message] : work.messages) {
        if (message.outdated) {
            throw UsageError{
                fmt::format("Cannot commit: the message to {} with the key {} describes the work as it was before a "
                            "merge. Publish it again or withdraw it, or build it in before_commit.",
                            message.topic, message.key)};
        }
    }
}

void add_outbox_steps(Steps& steps, const Work& work) {
    if (work.messages.empty()) {
        return;
    }
    // Commits to one lane take turns from here to their end, so its positions are in their order. Lanes share a
    // bounded number of locks, since the server has room for few.
    constexpr std::int64_t lock_count = 1024;
    std::set<std::int64_t> locks;
    std::vector<std::int64_t> lanes;
    ArrayLiteral topics;
    ArrayLiteral keys;
    ArrayLiteral payloads;
    for (const auto& [name, message] : work.messages) {
        locks.insert(lanes.emplace_back(lane_of(work.tenant, message)) % lock_count);
        topics.add(message.topic);
        keys.add(message.key);
        payloads.add(message.payload);
    }
    steps.push_back({sql("SELECT count(pg_advisory_xact_lock(x'48464f42'::integer, n)) FROM unnest($1::integer[]) n",
                         std::vector(locks.begin(), locks.end()))});
    steps.push_back(
        {{"INSERT INTO holdfast.outbox (tenant, lane, topic, key, payload) SELECT $1, "
          "unnest($2::bigint[]), unnest($3::text[]), unnest($4::text[]), unnest($5::text[])",
          {work.tenant, to_value(lanes), std::move(topics).finish(), std::move(keys).finish(),
           std::move(payloads).finish()}}});
}

}  // namespace holdfast::detail
