#pragma once

#include "shop.hpp"

#include <holdfast/unitofwork/guard.hpp>

namespace holdfast::testing {

/// The shop, with `script` run and then the guard put on the model's tables.
struct Guarded : Shop {
    explicit Guarded(const Model& model = shop_model(), const std::string& script = {})
        : Shop{model, {}, script + ';' + guard_sql(model)} {}

    /// Of the orders 41, 42 and 43.
    std::string order_versions() {
        return server.value("SELECT string_agg(version::text, ' ' ORDER BY id) FROM orders");
    }
};

/// The SQLSTATE with which `script` is refused, or "done".
inline std::string outcome(PlainConnection& connection, const std::string& script) {
    try {
        connection.run(script);
        return "done";
    } catch (const std::runtime_error& error) {
        return std::string{error.what()}.substr(0, 5);
    }
}

inline constexpr std::string_view locked_out = "55P03";

}  // namespace holdfast::testing
