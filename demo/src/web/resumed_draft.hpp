#pragma once

#include "web/visit.hpp"

#include <functional>
#include <string>
#include <vector>

namespace order_entry::web {

/// The draft that the address names, as the thread's current transaction. Unless it is suspended or committed, the
/// stored draft stays as it was.
struct ResumedDraft {
    explicit ResumedDraft(const Visit& visit) : tx{visit.db.resume(visit.id, visit.clerk)} {}

    bool is_order() { return tx.edited<Customer>().empty(); }

    /// These two throw `NotFound` for a draft of the other kind.
    Order& order();
    Customer& customer();

    /// What others have changed of all that the draft edits or relies on.
    std::vector<holdfast::Stale> stale();

    BusinessTransaction tx;
    holdfast::Registry::Scope scope{tx};
};

/// Leads to the clerk's draft with this title, which `start` begins if there is none yet. So a second click, or the
/// Back button, returns to the same draft.
Response start_draft(const Visit& visit, const std::string& title,
                     const std::function<void(BusinessTransaction&)>& start);

}  // namespace order_entry::web
