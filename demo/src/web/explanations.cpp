#include "web/explanations.hpp"

#include <fmt/chrono.h>

namespace order_entry::web {

std::string time_text(holdfast::Timestamp time) {
    return fmt::format("{:%d %b %H:%M:%S} UTC", fmt::gmtime(std::chrono::system_clock::to_time_t(time)));
}

std::string explain(const Database& db, const holdfast::ConstraintViolation& violation) {
    if (violation.facts().column != "stock") {
        return violation.what();
    }
    const auto product = db.read<Product>(violation.facts().key);
    return fmt::format("The stock of \"{}\" is down to {}. Order fewer.", product.name, product.stock);
}

std::string explain(const holdfast::LockDenied& denied) {
    if (denied.holders().empty()) {
        return "Someone else is using this customer.";
    }
    const holdfast::Lock& lock = denied.holders().front();
    return fmt::format("{} is {} this customer, and holds the lock until {}.", lock.user,
                       lock.mode == holdfast::LockMode::shared ? "confirming an order for" : "editing",
                       time_text(lock.expires_at));
}

std::string explain(const holdfast::LockLost& lost) {
    const auto broken_by = lost.lost().empty() ? std::nullopt : lost.lost().front().broken_by;
    return (broken_by ? *broken_by + " broke your lock." : "Your lock has run out.") + " What you typed is kept.";
}

}  // namespace order_entry::web
