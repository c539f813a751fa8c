#include "desk/desk.hpp"
#include "web/explanations.hpp"
#include "web/form.hpp"
#include "web/handlers.hpp"
#include "web/resumed_draft.hpp"
#include "web/views.hpp"

#include <fmt/core.h>

namespace order_entry::web {
namespace {

std::string heading(const Order& order) {
    return order.number == 0 ? "New order" : fmt::format("Changes to order {}", order.number);
}

Response lines_page(const Visit& visit, const Form& form) {
    ResumedDraft draft{visit};
    const Order& order = draft.order();
    const std::vector<Product> products = visit.db.select<Product>();
    const auto names = product_names(order, products);
    const auto line_field = [&](const Line& line) {
        View row = line_view(line, names.at(line.product));
        row.merge(form.field("quantity-" + line.product, "Quantity of " + names.at(line.product),
                             std::to_string(line.quantity)));
        return row;
    };
    const auto option = [&](const Product& product) {
        View choice = product_view(product);
        choice.emplace("selected", product.code == visit.request.parameter("product"));
        return choice;
    };
    View view = order_summary(order, visit.db.read<Customer>(order.customer_id).name);
    view.insert({{"at_lines", true},
                 {"lines", each(order.lines, line_field)},
                 {"products", each(products, option)},
                 {"product_field", form.field("product", "Add a product")},
                 {"quantity_field", form.field("quantity", "Quantity", "1")},
                 {"note_field", form.field("note", "Note", order.note)}});
    return page(visit, "lines", heading(order), view, form.status());
}

void read_new_line(Form& form, Order& order) {
    const std::string product = form.text("product", 100);
    const int quantity = product.empty() ? 0 : form.whole_number("quantity", 1, most_units);
    if (quantity == 0) {
        return;
    }
    try {
        const Line* const line = line_for(order, product);
        if (line == nullptr) {
            add_line(order, product, quantity);
        } else if (line->quantity != quantity) {  // The same again is a second click.
            form.reject("product", "This is on the order already. Change its quantity above.");
        }
    } catch (const Refusal& refusal) {
        form.reject("product", refusal.what());
    }
}

Response review_page(const Visit& visit, const std::string& problem = "", int status = 200) {
    ResumedDraft draft{visit};
    View view = order_view(visit.db, draft.order());
    view.insert({{"at_review", true}, {"problem", if_any(problem)}});
    return page(visit, "review", heading(draft.order()), view, status);
}

}  // namespace

Response choose_customer(const Visit& visit) {
    const auto by_name = holdfast::Query<Customer>{}.order_by(holdfast::field(&Customer::name).ascending());
    return page(visit, "new_order", "New order",
                {{"at_customer", true}, {"customers", each(visit.db.select(by_name), customer_view)}});
}

Response start_order(const Visit& visit) {
    const auto customer = visit.db.read<Customer>(visit.request.parameter("customer"));
    return start_draft(visit, fmt::format("New order for {} (customer {})", customer.name, customer.id),
                       [&](BusinessTransaction& tx) { tx.add(Order{.customer_id = customer.id}); });
}

Response edit_order(const Visit& visit) {
    return start_draft(visit, heading(visit.db.read<Order>(visit.id)),
                       [&](BusinessTransaction& tx) { tx.edit<Order>(visit.id); });
}

Response show_lines(const Visit& visit) {
    return lines_page(visit, Form{visit.request});
}

Response submit_lines(const Visit& visit) {
    ResumedDraft draft{visit};
    Order& order = draft.order();
    Form form{visit.request};
    for (Line& line : order.lines) {
        if (const std::string name = "quantity-" + line.product; form.has(name)) {
            line.quantity = form.whole_number(name, 0, most_units);
        }
    }
    std::erase_if(order.lines, [](const Line& line) { return line.quantity == 0; });
    read_new_line(form, order);
    if (form.has("note")) {
        order.note = form.text("note", longest_note);
    }
    if (!form.valid()) {
        return lines_page(visit, form);
    }
    return redirect(visit, "/drafts/" + draft.tx.suspend() + (form.has("review") ? "/review" : "/lines"));
}

Response show_review(const Visit& visit) {
    return review_page(visit);
}

Response submit_order(const Visit& visit) {
    try {
        ResumedDraft draft{visit};
        Order& order = draft.order();
        if (!draft.stale().empty()) {
            return redirect(visit, "/drafts/" + visit.id + "/conflict");
        }
        if (visit.request.parameter("total") != total(order).str()) {
            throw Refusal{"This draft was changed in another window. Check it, and confirm again."};
        }
        confirm_order(visit.db, order);
        draft.tx.commit();
        return redirect(visit, fmt::format("/orders/{}?notice=confirmed", order.id));
    } catch (const Refusal& refusal) {
        return review_page(visit, refusal.what(), 422);
    } catch (const holdfast::ConstraintViolation& violation) {
        return review_page(visit, explain(visit.db, violation), 422);
    } catch (const holdfast::LockDenied& denied) {
        return review_page(visit, explain(denied) + " Your draft is kept: confirm it afterwards.", 423);
    }
}

}  // namespace order_entry::web
