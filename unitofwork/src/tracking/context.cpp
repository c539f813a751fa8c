#include "tracking/context.hpp"

#include <holdfast/offline_locks/detail/protocol.hpp>
#include "sql/checks.hpp"

#include <fmt/core.h>

namespace holdfast::detail {

std::vector<Statement> Core::chores() const {
    constexpr unsigned period = 256;
    if (writes++ % period != 0) {
        return {};
    }
    std::vector<Statement> statements = locks::sweep();
    for (const std::string_view table : {"drafts", "receipts"}) {
        statements.push_back({fmt::format("DELETE FROM holdfast.{0} WHERE ctid = ANY (ARRAY(SELECT ctid FROM "
                                          "holdfast.{0} WHERE expires_at < now() "
                                          "ORDER BY expires_at LIMIT 1000 FOR UPDATE SKIP LOCKED))",
                                          table),
                              {},
                              false});
    }
    return statements;
}

void Context::require_open() const {
    if (phase == Phase::suspended) {
        throw UsageError{"Cannot use a business transaction that has been suspended. Resume its draft."};
    }
    if (phase != Phase::open) {
        throw UsageError{fmt::format("Cannot use a business transaction that has been {}. Begin another.",
                                     phase == Phase::committed ? "committed" : "abandoned"),
                         {.stored = phase == Phase::committed ? Stored::yes : Stored::no}};
    }
}

void Context::fill_keys() {
    std::vector<RootObject> roots;
    for (const Entry& entry : work.entries) {
        if (entry.present && entry.use == Use::edit && !entry.table->children.empty()) {
            roots.push_back({entry.table, entry.object.get(), entry.base ? &*entry.base : nullptr});
        }
    }
    append(work.drawn, schema().keys().fill(roots, executor()));
}

Source source_within(SystemTransaction& transaction, Settings settings) {
    return {{std::shared_ptr<void>{}, &transaction}, nullptr, std::move(settings)};
}

}  // namespace holdfast::detail
