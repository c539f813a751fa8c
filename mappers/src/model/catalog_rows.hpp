#pragma once

// What the queries of the catalog share.

#include "model/catalog.hpp"

#include <string_view>

namespace holdfast::detail {

/// `query`, after `WITH RECURSIVE asked (n, oid)`, which has the named tables and their places among `names`.
Statement about(const std::vector<TableName>& names, std::string_view query);

/// Reads one row from left to right.
class CatalogRow {
public:
    CatalogRow(const Result& result, std::size_t row) : result_{&result}, row_{row} {}

    template <class T = std::string>
    T next() {
        return result_->get<T>(row_, column_++);
    }
    char letter() { return next().front(); }
    bool flag() { return next<bool>(); }
    std::vector<std::string> names() { return next<std::vector<std::string>>(); }
    TableName table() {
        const std::string schema = next();
        return {schema, next()};
    }

private:
    const Result* result_;
    std::size_t row_;
    std::size_t column_ = 0;
};

}  // namespace holdfast::detail
