#include "web/resumed_draft.hpp"

#include "web/page.hpp"

#include <algorithm>

namespace order_entry::web {

Order& ResumedDraft::order() {
    if (!is_order()) {
        throw holdfast::NotFound{"This draft has no order."};
    }
    return tx.added<Order>().empty() ? tx.edited<Order>().front() : tx.added<Order>().front();
}

Customer& ResumedDraft::customer() {
    if (is_order()) {
        throw holdfast::NotFound{"This draft has no customer."};
    }
    return tx.edited<Customer>().front();
}

std::vector<holdfast::Stale> ResumedDraft::stale() {
    try {
        tx.validate();
        return {};
    } catch (const holdfast::Conflict& conflict) {
        if (std::ranges::count(conflict.stale(), holdfast::Stale::Kind::draft, &holdfast::Stale::kind) > 0) {
            throw;  // Another request has just saved this draft, so this one starts over.
        }
        return conflict.stale();
    }
}

Response start_draft(const Visit& visit, const std::string& title,
                     const std::function<void(BusinessTransaction&)>& start) {
    for (const holdfast::Draft& draft : visit.db.drafts().list(visit.clerk)) {
        if (draft.title == title) {
            return redirect(visit, "/drafts/" + draft.id + "?notice=resumed");
        }
    }
    auto tx = visit.db.begin(visit.clerk);
    start(tx);
    return redirect(visit, "/drafts/" + tx.suspend(title));
}

}  // namespace order_entry::web
