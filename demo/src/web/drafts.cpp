#include "web/handlers.hpp"
#include "web/resumed_draft.hpp"
#include "web/views.hpp"

namespace order_entry::web {

Response list_drafts(const Visit& visit) {
    return page(visit, "drafts", "My drafts", {{"drafts", each(visit.db.drafts().list(visit.clerk), draft_view)}});
}

Response open_draft(const Visit& visit) {
    const bool is_order = ResumedDraft{visit}.is_order();
    return is_order ? show_lines(visit) : show_customer_form(visit);
}

Response abandon_draft(const Visit& visit) {
    try {
        ResumedDraft draft{visit};
        draft.tx.abandon();
    } catch (const holdfast::NotFound&) {
        return redirect(visit, "/drafts");  // a second click
    }
    return redirect(visit, "/drafts?notice=discarded");
}

}  // namespace order_entry::web
