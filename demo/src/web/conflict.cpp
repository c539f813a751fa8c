#include "desk/desk.hpp"
#include "web/explanations.hpp"
#include "web/handlers.hpp"
#include "web/page.hpp"
#include "web/resumed_draft.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace order_entry::web {
namespace {

using holdfast::Clash;
using holdfast::Difference;

std::string field_label(const Database& db, const Difference& difference) {
    std::string column = difference.column.empty() ? "line" : difference.column;
    std::ranges::replace(column, '_', ' ');
    if (difference.table != lines_table) {
        return column;
    }
    const auto order_and_product = holdfast::from_value<std::vector<std::string>>(difference.key);
    return db.read<Product>(order_and_product.at(1)).name + ": " + column;
}

/// The clash that asks about this difference, if one does.
const Clash* question_on(const Difference& difference, const std::vector<Clash>& clashes) {
    const auto found = std::ranges::find_if(clashes, [&](const Clash& clash) {
        return clash.needs_choice() && clash.differences.front().table == difference.table &&
               clash.differences.front().key == difference.key && clash.differences.front().column == difference.column;
    });
    return found == clashes.end() ? nullptr : &*found;
}

View difference_view(const Database& db, const Difference& difference, const std::vector<Clash>& clashes) {
    const auto side = [&](const char* name, const holdfast::Value& value) {
        return View{{"side", name}, {"value", if_any(value.value_or(""))}, {"changed", value != difference.base}};
    };
    const Clash* const question = question_on(difference, clashes);
    return {{"label", field_label(db, difference)},
            {"sides", kainjow::mustache::list{side("Original", difference.base), side("Mine", difference.mine),
                                              side("Theirs", difference.theirs)}},
            {"clash", if_any(question != nullptr ? question->id : "")},
            {"outcome", difference.theirs == difference.base ? "Mine is kept" : "Theirs is taken"}};
}

View stale_view(const Database& db, holdfast::Stale stale, const std::vector<Clash>& clashes) {
    std::erase_if(stale.differences, [](const Difference& difference) { return difference.column == "stock"; });
    const bool is_price = stale.table == products_table;
    const std::string subject = is_price ? "the price of " + db.read<Product>(stale.key).name
                                : stale.table == orders_table
                                    ? fmt::format("order {}", db.read<Order>(stale.key).number)
                                    : "this customer";
    return {{"subject", subject},
            {"by", stale.changed_by.value_or("Someone")},
            {"at", if_any(stale.changed_at ? time_text(*stale.changed_at) : "")},
            {"is_price", is_price},
            {"differences", each(stale.differences, [&](const Difference& difference) {
                 return difference_view(db, difference, clashes);
             })}};
}

/// The rebase here is never stored. It only finds the questions, whose ids stay the same until the other side changes.
Response conflict_page(const Visit& visit, const std::string& problem = "") {
    ResumedDraft draft{visit};
    const std::vector<holdfast::Stale> stale = draft.stale();
    if (stale.empty()) {
        return redirect(visit, "/drafts/" + visit.id);
    }
    const std::vector<Clash> clashes = draft.tx.rebase();
    const auto show = [&](const holdfast::Stale& one) { return stale_view(visit.db, one, clashes); };
    std::string asked;
    for (const Clash& clash : clashes) {
        asked += clash.id + ' ';
    }
    return page(visit, "conflict", "Changed while you worked",
                {{"stale", each(stale, show)}, {"asked", asked}, {"problem", if_any(problem)}}, 409);
}

}  // namespace

Response show_conflict(const Visit& visit) {
    return conflict_page(visit);
}

Response submit_merge(const Visit& visit) {
    ResumedDraft draft{visit};
    for (const Clash& clash : draft.tx.rebase()) {
        const std::string choice = visit.request.parameter(clash.id);
        if (visit.request.parameter("asked").find(clash.id) == std::string::npos) {
            return conflict_page(visit, "It has changed again. Please look once more.");
        }
        if (!clash.needs_choice()) {
            draft.tx.accept(clash.id);
            reprice(draft.order(), clash);
        } else if (choice == "mine" || choice == "theirs") {
            draft.tx.resolve(clash.id,
                             choice == "mine" ? holdfast::Resolution::keep_mine : holdfast::Resolution::take_theirs);
        } else {
            return conflict_page(visit, "Choose a side wherever you both made a change.");
        }
    }
    // Nothing is committed yet: the clerk sees the result, and confirming it checks the rules again.
    const std::string next = draft.is_order() ? "/review" : "/customer";
    return redirect(visit, "/drafts/" + draft.tx.suspend() + next + "?notice=merged");
}

}  // namespace order_entry::web
