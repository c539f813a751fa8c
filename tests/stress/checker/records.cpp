#include "records.hpp"

#include "model.hpp"

#include <algorithm>
#include <set>

namespace stress {

std::vector<Finding> check_recorded(const History& history) {
    std::vector<Finding> findings;
    const auto report = [&](const RowId& id, const std::string& text) {
        findings.push_back({Finding::Kind::wrong_history, id.table + " " + std::to_string(id.key) + " " + text});
    };
    std::map<RowId, std::string> replayed;
    for (const State* rows : {&history.initial, &history.final}) {
        for (const auto& row : *rows) {
            if (std::ranges::count(history.recorded_tables, row.first.table) != 0) {
                replayed[row.first] = describe(find_row(history.initial, row.first));
            }
        }
    }
    const std::set<std::string> journal{history.journal.begin(), history.journal.end()};
    for (const RecordedChange& change : history.recorded) {
        std::string& state = replayed.try_emplace(change.id, describe(nullptr)).first->second;
        if (!journal.contains(change.attempt)) {
            report(change.id, "has a revision by " + change.attempt + ", which is not stored");
        } else if (change.before != state) {
            report(change.id, "was " + state + ", but the revision by " + change.attempt + " says " + change.before);
        }
        state = change.after;
    }
    for (const auto& [id, state] : replayed) {
        if (const std::string found = describe(find_row(history.final, id)); found != state) {
            report(id, std::string{"is "}.append(found).append(", but its history ends with ").append(state));
        }
    }
    return findings;
}

std::vector<Finding> check_deliveries(const History& history, const std::vector<const Attempt*>& commits) {
    struct Messages {
        std::vector<std::string> committed;
        std::vector<std::string> delivered;
    };
    std::map<int, Messages> by_key;
    for (const Attempt* commit : commits) {
        if (commit->message != 0) {
            by_key[commit->message].committed.push_back(commit->work);
        }
    }
    std::vector<Delivery> deliveries = history.deliveries;
    std::ranges::stable_sort(deliveries, {}, &Delivery::at);
    std::set<std::pair<int, std::string>> seen;
    for (const Delivery& delivery : deliveries) {
        if (seen.emplace(delivery.key, delivery.work).second) {
            by_key[delivery.key].delivered.push_back(delivery.work);
        }
    }
    std::vector<Finding> findings;
    for (const auto& [key, messages] : by_key) {
        const auto [due, got] = std::ranges::mismatch(messages.committed, messages.delivered);
        if (due != messages.committed.end() || got != messages.delivered.end()) {
            findings.push_back(
                {Finding::Kind::wrong_messages, "key " + std::to_string(key) + " got " +
                                                    (got == messages.delivered.end() ? "nothing" : *got) + " where " +
                                                    (due == messages.committed.end() ? "nothing" : *due) + " was due"});
        }
    }
    return findings;
}

}  // namespace stress
