#include "web/app.hpp"

#include "web/assets.hpp"
#include "web/handlers.hpp"
#include "web/page.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace order_entry::web {
namespace {

struct Route {
    std::string_view method;
    std::string_view pattern;
    Response (*handler)(const Visit&);
};

constexpr auto routes = std::to_array<Route>({
    {"GET", "/orders", list_orders},
    {"GET", "/orders/new", choose_customer},
    {"POST", "/orders/new", start_order},
    {"GET", "/orders/{}", show_order},
    {"POST", "/orders/{}/edit", edit_order},
    {"POST", "/orders/{}/cancel", submit_cancellation},
    {"GET", "/drafts", list_drafts},
    {"GET", "/drafts/{}", open_draft},
    {"POST", "/drafts/{}/abandon", abandon_draft},
    {"GET", "/drafts/{}/lines", show_lines},
    {"POST", "/drafts/{}/lines", submit_lines},
    {"GET", "/drafts/{}/review", show_review},
    {"POST", "/drafts/{}/review", submit_order},
    {"GET", "/drafts/{}/conflict", show_conflict},
    {"POST", "/drafts/{}/conflict", submit_merge},
    {"GET", "/drafts/{}/customer", show_customer_form},
    {"POST", "/drafts/{}/customer", submit_customer},
    {"POST", "/drafts/{}/renew", renew_lease},
    {"GET", "/customers", list_customers},
    {"GET", "/customers/{}", show_customer},
    {"POST", "/customers/{}/edit", edit_customer},
    {"GET", "/products", list_products},
    {"GET", "/products/{}", show_product},
    {"POST", "/products/{}", submit_product},
    {"GET", "/report", show_report},
    {"GET", "/admin", show_admin},
    {"POST", "/admin/break", break_lock},
    {"POST", "/admin/drafts/{}/discard", discard_draft},
});

Response error_page(const Visit& visit, int status, const std::string& title, const std::string& text) {
    return page(visit, "error", title, {{"problem", text}}, status);
}

/// Where a second click, a reload or the Back button leads once the work is stored: to what was stored.
Response show_what_was_saved(const Visit& visit, const holdfast::Receipt& receipt) {
    for (const std::string table : {orders_table, customers_table, products_table}) {
        if (const auto written = std::ranges::find(receipt.written, table, &holdfast::Written::table);
            written != receipt.written.end()) {
            return redirect(visit, '/' + table.substr(table.find('.') + 1) + '/' + written->key + "?notice=already");
        }
    }
    return redirect(visit, "/orders?notice=already");
}

Response run_handler(const Route& route, const Visit& visit) {
    constexpr int attempts = 10;
    for (int attempt = 0; attempt < attempts; ++attempt) {
        try {
            return route.handler(visit);
        } catch (const holdfast::Conflict&) {
            continue;
        } catch (const holdfast::AlreadyCommitted& earlier) {
            return show_what_was_saved(visit, earlier.receipt());
        } catch (const holdfast::LockLost&) {
            return redirect(visit, "/drafts/" + visit.id);
        }
    }
    return error_page(visit, 409, "Too busy", "Others kept changing the same data. Your draft is kept: try again.");
}

Response dispatch(Visit& visit) {
    const http::Request& request = visit.request;
    if (request.path == "/") {
        return page(visit, "sign_in", "Who are you?", {{"clerks", each(clerk_names, [](const char* name) {
                                                            return View{{"name", name}};
                                                        })}});
    }
    for (const char* const clerk : clerk_names) {
        const std::string home = fmt::format("/as/{}", clerk);
        if (!request.path.starts_with(home)) {
            continue;
        }
        for (const Route& route : routes) {
            const auto id = http::match(route.pattern, std::string_view{request.path}.substr(home.size()));
            if (!id || request.method != route.method) {
                continue;
            }
            visit.clerk = clerk;
            visit.id = *id;
            if (request.method == "POST" && request.parameter("csrf") != visit.csrf_token) {
                return error_page(
                    visit, 403, "Form refused",
                    "This form did not come from this site, or cookies are off. Reload it and try again.");
            }
            return run_handler(route, visit);
        }
    }
    return error_page(visit, 404, "Not found", "There is no such page.");
}

Response respond_with_page(Visit& visit) {
    try {
        return dispatch(visit);
    } catch (const holdfast::NotFound&) {
        return error_page(visit, 404, "Not found", "That does not exist. If it was a draft, it has been discarded.");
    } catch (const holdfast::ValueError& error) {
        return error_page(visit, 400, "Bad request", error.what());
    } catch (const std::exception& error) {
        fmt::print(stderr, "A request failed: {}\n", error.what());
        const bool passing = dynamic_cast<const holdfast::Unavailable*>(&error) != nullptr ||
                             dynamic_cast<const holdfast::CommitInDoubt*>(&error) != nullptr;
        return error_page(visit, passing ? 503 : 500, "That did not work",
                          std::string{error.what()} + " It is safe to reload: nothing is ever saved twice.");
    }
}

/// The CSRF token is a random cookie that each form repeats, so no server needs to keep a secret.
Response respond_to_browser(const Database& db, const http::Request& request) {
    const std::string cookie = request.cookie("order_entry_csrf");
    Visit visit{.db = db, .request = request, .csrf_token = cookie.empty() ? random_token() : cookie};
    Response response = respond_with_page(visit);
    if (cookie.empty()) {
        response.headers["Set-Cookie"] = "order_entry_csrf=" + visit.csrf_token + "; Path=/; HttpOnly; SameSite=Lax";
    }
    return response;
}

}  // namespace

Response respond(const Database& db, const http::Request& request) {
    Response response;
    if (request.path == "/style.css") {
        response = {.content_type = "text/css", .body = asset("style.css")};
    } else if (request.path == "/lease.js") {
        response = {.content_type = "text/javascript", .body = asset("lease.js")};
    } else {
        response = request.path.starts_with("/api/") ? call_api(db, request) : respond_to_browser(db, request);
    }
    response.headers.insert({{"Cache-Control", "no-store"},
                             {"Content-Security-Policy", "default-src 'self'; img-src data:; frame-ancestors 'none'"},
                             {"X-Content-Type-Options", "nosniff"}});
    return response;
}

}  // namespace order_entry::web
