#include "model/catalog_keys.hpp"

#include "model/catalog_rows.hpp"

#include <fmt/core.h>

namespace holdfast::detail {
namespace {

constexpr std::string_view uniques_sql = R"(
SELECT a.n, c.relname, {}, i.indisprimary, NOT i.indimmediate, coalesce(k.condeferred, false)
FROM asked a JOIN pg_index i ON i.indrelid = a.oid JOIN pg_class c ON c.oid = i.indexrelid
LEFT JOIN pg_constraint k ON k.conindid = i.indexrelid AND k.contype IN ('p', 'u')
WHERE i.indisunique AND i.indisvalid AND i.indpred IS NULL AND i.indexprs IS NULL
ORDER BY a.n, i.indisprimary DESC, c.relname)";

constexpr std::string_view foreign_keys_sql = R"(
SELECT k.conname, s.nspname, c.relname, {}, ts.nspname, t.relname, {}, k.confdeltype, k.confupdtype, k.condeferrable, k.condeferred
FROM pg_constraint k
JOIN pg_class c ON c.oid = k.conrelid JOIN pg_namespace s ON s.oid = c.relnamespace
JOIN pg_class t ON t.oid = k.confrelid JOIN pg_namespace ts ON ts.oid = t.relnamespace
WHERE k.contype = 'f' AND k.conparentid = 0
ORDER BY s.nspname, c.relname, k.conname)";

std::string column_names_sql(std::string_view table, std::string_view numbers) {
    return fmt::format(
        "ARRAY(SELECT attname FROM unnest({}) WITH ORDINALITY x(number, place) "
        "JOIN pg_attribute ON attrelid = {} AND attnum = x.number ORDER BY x.place)",
        numbers, table);
}

}  // namespace

std::vector<Statement> key_queries(const std::vector<TableName>& names) {
    return {about(names,
                  fmt::format(uniques_sql, column_names_sql("i.indrelid", "(i.indkey::int2[])[0:i.indnkeyatts - 1]"))),
            {fmt::format(foreign_keys_sql, column_names_sql("k.conrelid", "k.conkey"),
                         column_names_sql("k.confrelid", "k.confkey")),
             {},
             false}};
}

void read_keys(std::span<const Result> results, Catalog& catalog) {
    for (std::size_t index = 0; index < results[0].size(); ++index) {
        CatalogRow row{results[0], index};
        if (std::optional<CatalogTable>& table = catalog.tables[row.next<std::size_t>()]) {
            table->uniques.push_back({row.next(), row.names(), row.flag(), row.flag(), row.flag()});
        }
    }
    for (std::size_t index = 0; index < results[1].size(); ++index) {
        CatalogRow row{results[1], index};
        catalog.foreign_keys.push_back({row.next(), row.table(), row.names(), row.table(), row.names(), row.letter(),
                                        row.letter(), row.flag(), row.flag()});
    }
}

}  // namespace holdfast::detail
