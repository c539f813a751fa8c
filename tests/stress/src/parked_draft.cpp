#include "parked_draft.hpp"

#include "tables.hpp"

namespace stress {
namespace {

constexpr std::int64_t parked_key = key_in(0, 1);

template <Table... Which>
std::vector<std::int64_t> parked_amounts(const holdfast::Database& db) {
    return {db.read<Item<Which>>(parked_key).amount...};
}

bool keeps_others_out(const holdfast::Database& db) {
    try {
        auto rival = db.begin("rival");
        rival.lock<Item<Table::locked>>(parked_key);
        return false;
    } catch (const holdfast::LockDenied&) {
        return true;
    }
}

}  // namespace

std::optional<Finding> park_draft_during(const holdfast::Database& db, const std::function<void()>& event) {
    auto tx = db.begin("parker");
    const std::vector<std::int64_t> amounts{++tx.edit<Item<Table::versioned>>(parked_key).amount,
                                            ++tx.edit<Item<Table::unversioned>>(parked_key).amount,
                                            ++tx.edit<Item<Table::locked>>(parked_key).amount};
    tx.select<Item<Table::unversioned>>(holdfast::field(&Item<Table::unversioned>::branch) == 0);
    const std::string draft = tx.suspend();

    event();

    try {
        if (!keeps_others_out(db)) {
            return Finding{Finding::Kind::lost, "the lock of a parked draft is gone"};
        }
        auto resumed = db.resume(draft, "parker");
        resumed.commit();
    } catch (const holdfast::Error& error) {
        return Finding{Finding::Kind::lost, std::string{"a parked draft did not commit: "} + error.what()};
    }
    if (parked_amounts<Table::versioned, Table::unversioned, Table::locked>(db) != amounts) {
        return Finding{Finding::Kind::lost, "the edits of a parked draft are not stored"};
    }
    return std::nullopt;
}

}  // namespace stress
