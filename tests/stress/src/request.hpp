#pragma once

#include "checker/history.hpp"
#include "dice.hpp"

#include <holdfast/unitofwork/database.hpp>

#include <chrono>

namespace stress {

/// Short, so that the locks of killed clients lapse during the run.
constexpr std::chrono::milliseconds lease{1000};

/// What a form showed of an aggregate, and the tag that it will send back.
struct Form {
    holdfast::ETag etag;
    Row row;
};

/// One request's worth of random steps in a business transaction.
struct Request {
    holdfast::BusinessTransaction& tx;
    Attempt& record;  ///< Gets all that the steps see, change and lock.
    Dice& dice;
    std::map<RowId, Form>& forms;  ///< From this clerk's earlier work.
    const holdfast::Database& db;
    bool control = false;  ///< The reads go to `db` instead.
};

void read_at_random(const Request& request);
void write_at_random(const Request& request);

/// Reserves all that is available of a product, so that any commit which ignores reservations is caught. It is for a
/// piece of work's first try alone, since two tries at one draft would change each other's reservations.
void reserve_the_rest(const Request& request);

/// Whether the checker could follow a rebase of this work.
bool is_mergeable(const Attempt& record);

/// Rebases, and settles all clashes for one side. Returns false if one is on a whole aggregate or on the draft.
bool merge_at_random(const Request& request);

/// A change to one value of a guarded aggregate by plain SQL, which divides by zero if there is no such row.
holdfast::Statement plain_write_at_random(Attempt& record, std::int64_t key, Dice& dice);

}  // namespace stress
