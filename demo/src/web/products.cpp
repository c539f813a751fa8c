#include "web/form.hpp"
#include "web/handlers.hpp"
#include "web/paging.hpp"
#include "web/views.hpp"

#include <fmt/core.h>

// A one-page form needs no draft: an ETag says what the clerk saw, and an idempotency key catches a second click.
namespace order_entry::web {
namespace {

/// Not the stock, which moves with every order.
holdfast::LoadOptions name_and_price() {
    return holdfast::depends_on(&Product::name, &Product::price);
}

Response product_page(const Visit& visit, const Form& form, bool outdated = false) {
    auto tx = visit.db.begin(visit.clerk);
    const Product& product = tx.read<Product>(visit.id, name_and_price());
    View view = product_view(product);
    view.insert({{"etag", form.valid() ? tx.etag(product).str() : visit.request.parameter("etag")},
                 {"key", random_token()},
                 {"fields", kainjow::mustache::list{form.field("name", "Name", product.name),
                                                    form.field("price", "Price", product.price.str())}}});
    if (outdated) {
        view.emplace("problem", fmt::format("Meanwhile this became \"{}\" at {}. Save again to replace that.",
                                            product.name, product.price.str()));
    }
    return page(visit, "product", product.name, view, outdated ? 409 : form.status());
}

}  // namespace

Response list_products(const Visit& visit) {
    using holdfast::field;
    const std::string wanted = visit.request.parameter("q");
    holdfast::Query<Product> query{field(&Product::code).icontains(wanted) || field(&Product::name).icontains(wanted)};
    query.order_by(field(&Product::code).ascending());
    return page(visit, "products", "Products", paged(visit, query, &Product::code).view(product_view));
}

Response show_product(const Visit& visit) {
    return product_page(visit, Form{visit.request});
}

Response submit_product(const Visit& visit) {
    auto tx = visit.db.begin(visit.clerk, {.idempotency_key = visit.request.parameter("key")});
    Product& product = tx.edit<Product>(visit.id, holdfast::ETag{visit.request.parameter("etag")}, name_and_price());
    Form form{visit.request};
    product.name = form.required_text("name", 100);
    product.price = form.money("price");
    if (!form.valid()) {
        return product_page(visit, form);
    }
    try {
        tx.commit();
    } catch (const holdfast::Conflict&) {
        return product_page(visit, form, true);
    } catch (const holdfast::AlreadyCommitted& earlier) {
        if (!earlier.same_content()) {
            return product_page(visit, form, true);
        }
    }
    return redirect(visit, "/products/" + product.code + "?notice=saved");
}

}  // namespace order_entry::web
