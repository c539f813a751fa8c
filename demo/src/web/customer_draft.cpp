#include "desk/desk.hpp"
#include "web/explanations.hpp"
#include "web/form.hpp"
#include "web/handlers.hpp"
#include "web/resumed_draft.hpp"

namespace order_entry::web {
namespace {

Response customer_form(const Visit& visit, const Form& form, const std::string& refusal = "") {
    ResumedDraft draft{visit};
    const Customer& customer = draft.customer();
    View view{{"problem", if_any(refusal)},
              {"fields", kainjow::mustache::list{
                             form.field("name", "Name", customer.name), form.field("city", "City", customer.city),
                             form.field("credit_limit", "Credit limit", customer.credit_limit.str())}}};
    try {
        draft.tx.renew_locks();
        view.emplace("until", time_text(draft.tx.locks().at(0).expires_at));
    } catch (const holdfast::LockLost& lost) {
        view.emplace("lost", explain(lost));
    }
    return page(visit, "customer_form", "Edit customer", view, refusal.empty() ? form.status() : 423);
}

/// The typing goes into the draft first, so that it is safe whatever becomes of the commit.
void keep_typing(const Visit& visit, Form& form) {
    ResumedDraft draft{visit};
    Customer& customer = draft.customer();
    customer.name = form.required_text("name", 100);
    customer.city = form.required_text("city", 100);
    customer.credit_limit = form.money("credit_limit");
    if (form.valid()) {
        draft.tx.suspend();
    }
}

void lock_again(const Visit& visit) {
    ResumedDraft draft{visit};
    draft.tx.relock();
    draft.tx.suspend();
}

Response commit_customer(const Visit& visit) {
    ResumedDraft draft{visit};
    if (!draft.stale().empty()) {  // Someone wrote while the lock was lost.
        return redirect(visit, "/drafts/" + visit.id + "/conflict");
    }
    const Customer& customer = draft.customer();
    check_customer(customer);
    draft.tx.commit();
    return redirect(visit, "/customers/" + std::to_string(customer.id) + "?notice=saved");
}

}  // namespace

Response edit_customer(const Visit& visit) {
    try {
        // The mapping makes `edit` take the lock, and the draft keeps it.
        return start_draft(visit, "Changes to customer " + visit.id,
                           [&](BusinessTransaction& tx) { tx.edit<Customer>(visit.id); });
    } catch (const holdfast::LockDenied&) {
        return redirect(visit, "/customers/" + visit.id + "?notice=locked");
    }
}

Response show_customer_form(const Visit& visit) {
    return customer_form(visit, Form{visit.request});
}

Response submit_customer(const Visit& visit) {
    Form form{visit.request};
    keep_typing(visit, form);
    if (!form.valid()) {
        return customer_form(visit, form);
    }
    try {
        if (form.has("relock")) {
            lock_again(visit);
        }
        return commit_customer(visit);
    } catch (const Refusal& refusal) {
        form.reject("credit_limit", refusal.what());
        return customer_form(visit, form);
    } catch (const holdfast::LockDenied& denied) {
        return customer_form(visit, form, explain(denied));
    }
}

Response renew_lease(const Visit& visit) {
    ResumedDraft draft{visit};
    try {
        draft.tx.renew_locks();
    } catch (const holdfast::LockLost& lost) {
        return {.status = 409, .body = explain(lost)};
    }
    const std::vector<holdfast::Lock> locks = draft.tx.locks();
    return {.body = locks.empty() ? "" : time_text(locks.front().expires_at)};
}

}  // namespace order_entry::web
