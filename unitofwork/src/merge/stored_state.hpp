#pragma once

#include "receipts/receipts.hpp"
#include "tracking/context.hpp"

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace holdfast::detail {

/// What is stored now of all that a business transaction depends on, from one snapshot.
struct Survey {
    std::unordered_map<const Entry*, Record> rows;
    std::vector<std::vector<Value>> answers;  ///< In the order of the work's queries.
    std::optional<std::string> revision;
    std::optional<StoredReceipt> receipt;

    const Record* row(const Entry& entry) const;
};

Survey take_survey(const Context& context);

/// Whether the survey covers this entry.
bool is_surveyed(const Entry& entry);

/// How the aggregate has gone stale, if it has, without the differences. `theirs` is its row in the survey.
std::optional<Stale> staleness(const Entry& entry, const Record* mine, const Record* theirs);

bool is_stale(const TrackedQuery& query, const std::vector<Value>& answer);
bool draft_is_stale(const Context& context, const Survey& survey);

}  // namespace holdfast::detail
