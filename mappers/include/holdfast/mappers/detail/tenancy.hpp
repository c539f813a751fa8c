#pragma once

#include <string>

namespace holdfast::detail {

/// Whose rows a handle reaches.
struct Tenancy {
    std::string id{};        ///< Empty if it has no tenant.
    bool across = false;     ///< It reads those of all tenants, and keys begin with the tenant.
    bool by_schema = false;  ///< The tables that are mapped with no schema are each tenant's own.
};

}  // namespace holdfast::detail
