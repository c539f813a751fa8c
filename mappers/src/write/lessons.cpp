#include <holdfast/orm/detail/refusal.hpp>
#include "write/exclusions.hpp"
#include "write/safeguards.hpp"
#include "write/writes.hpp"

namespace holdfast::detail {
namespace {

bool try_next_spare(const RowWrite& write, Spare& spare) {
    const bool nullable = write.table->columns[write.assignments->front().column].catalog.nullable;
    if (spare == (nullable ? Spare::null : Spare::next_above)) {
        return false;
    }
    spare = static_cast<Spare>(static_cast<int>(spare) + 1);
    return true;
}

}  // namespace

bool learn_from(const WriteStep& step, const Failure& failure, const std::vector<RowWrite>& writes, Executor& executor,
                const Batch& empty, Lessons& lessons) {
    if (step.rows.empty()) {
        return false;
    }
    const RowWrite& write = step.rows.front();
    const std::string& state = failure.facts.sqlstate;
    bool learned = false;
    if (step.aim == Aim::look) {
        learned = could_not_look(failure);
        lessons.can_look[write.table] = !learned;
    } else if (step.aim == Aim::count_after) {
        // The count takes in what triggers and rules did. A look does not, and this role may be above the policies.
        learned = is_refusal(failure) && !step.cascade->join.empty() &&
                  (write.table->has_triggers || write.table->has_rules) &&
                  lessons.can_look.try_emplace(write.table, true).second;
    } else if (is_on_spare_position(write)) {
        // A trigger or a policy may object to the value as well as a constraint.
        learned = (state.starts_with("22") || state.starts_with("23") || state.starts_with("P0") || state == "42501") &&
                  try_next_spare(write, lessons.spares[write.table]);
    } else if ((state == "23505" || state == "23P01") && !lessons.exclusions.contains(write.table)) {
        const Exclusions& found = lessons.exclusions[write.table] =
            ask_for_exclusions(*write.table, writes, executor, empty);
        learned = !found.to_defer.empty() || !found.to_follow.empty();
    }
    lessons.count += learned ? 1 : 0;
    return learned;
}

}  // namespace holdfast::detail
