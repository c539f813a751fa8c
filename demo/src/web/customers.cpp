#include "web/handlers.hpp"
#include "web/paging.hpp"
#include "web/views.hpp"

namespace order_entry::web {

Response list_customers(const Visit& visit) {
    using holdfast::field;
    const std::string wanted = visit.request.parameter("q");
    holdfast::Query<Customer> query{field(&Customer::name).icontains(wanted) ||
                                    field(&Customer::city).icontains(wanted)};
    query.order_by(field(&Customer::name).ascending());
    return page(visit, "customers", "Customers", paged(visit, query, &Customer::id).view(customer_view));
}

Response show_customer(const Visit& visit) {
    const auto customer = visit.db.read<Customer>(visit.id);
    View view = customer_view(customer);
    for (const holdfast::Lock& lock : visit.db.locks().locks({.resource = visit.db.resource<Customer>(customer.id)})) {
        if (lock.mode == holdfast::LockMode::exclusive) {
            view.insert({{"lock", lock_view(lock)}, {"mine", lock.user == visit.clerk}});
        }
    }
    return page(visit, "customer", customer.name, view);
}

}  // namespace order_entry::web
