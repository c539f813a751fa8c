#include "model/catalog_keys.hpp"

#include "model/catalog_rows.hpp"

#include <fmt/core.h>

namespace holdfast::detail {
namespace {

constexpr std::string_view uniques_sql = R"(
SELECT a.n, c.relname, {}, i.indisprimary, NOT i.indimmediate, coalesce(k.condeferred, false), {}
FROM asked a JOIN pg_index i ON i.indrelid = a.oid JOIN pg_class c ON c.oid = i.indexrelid
LEFT JOIN pg_constraint k ON k.conindid = i.indexrelid AND k.contype IN ('p', 'u')
WHERE i.indisunique AND NOT i.indisexclusion AND i.indisvalid AND i.indpred IS NULL AND i.indexprs IS NULL
ORDER BY a.n, i.indisprimary DESC, c.relname)";

constexpr std::string_view relatives_sql = R"(,
heirs AS (
    SELECT a.n, inhrelid FROM asked a JOIN pg_class c ON c.oid = a.oid AND c.relkind = 'r' JOIN pg_inherits ON inhparent = a.oid
    UNION
    SELECT h.n, i.inhrelid FROM heirs h JOIN pg_inherits i ON i.inhparent = h.inhrelid)
SELECT a.n, {}, ARRAY(SELECT inhrelid FROM heirs WHERE n = a.n) FROM asked a)";

// conenforced came with PostgreSQL 18.
constexpr std::string_view foreign_keys_sql = R"(
SELECT k.conname, {}, s.nspname, c.relname, {}, {}, ts.nspname, t.relname, {}, {},
       CASE WHEN idle THEN 'a' ELSE k.confdeltype END, CASE WHEN idle THEN 'a' ELSE k.confupdtype END,
       k.condeferrable OR idle, k.condeferred OR idle, pairs.plain, pairs.generated
FROM pg_constraint k
JOIN pg_class c ON c.oid = k.conrelid JOIN pg_namespace s ON s.oid = c.relnamespace
JOIN pg_class t ON t.oid = k.confrelid JOIN pg_namespace ts ON ts.oid = t.relnamespace,
coalesce(to_jsonb(k) ->> 'conenforced' = 'false', false) idle,
LATERAL (
    SELECT bool_and(o.oprnamespace = 'pg_catalog'::regnamespace AND a.attcollation = ta.attcollation) AS plain,
           bool_or(ta.attgenerated <> '') AS generated
    FROM unnest(k.conkey, k.confkey, k.conpfeqop) x(own, target, operator) JOIN pg_operator o ON o.oid = x.operator
    JOIN pg_attribute a ON a.attrelid = k.conrelid AND a.attnum = x.own
    JOIN pg_attribute ta ON ta.attrelid = k.confrelid AND ta.attnum = x.target) pairs
WHERE k.contype = 'f' AND k.conparentid = 0
ORDER BY s.nspname, c.relname, k.conname)";

std::string column_names_sql(std::string_view table, std::string_view numbers) {
    return fmt::format(
        "ARRAY(SELECT attname FROM unnest({}) WITH ORDINALITY x(number, place) "
        "JOIN pg_attribute ON attrelid = {} AND attnum = x.number ORDER BY x.place)",
        numbers, table);
}

std::string lineage_sql(std::string_view table) {
    return fmt::format("{0} || ARRAY(SELECT relid::oid FROM pg_partition_ancestors({0}) WHERE relid <> {0})", table);
}

}  // namespace

std::vector<Statement> key_queries(const std::vector<TableName>& names) {
    const std::string indexed = column_names_sql("i.indrelid", "(i.indkey::int2[])[0:i.indnkeyatts - 1]");
    return {about(names, fmt::format(uniques_sql, indexed, settable_name_sql)),
            about(names, fmt::format(relatives_sql, lineage_sql("a.oid"))),
            {fmt::format(foreign_keys_sql, settable_name_sql, lineage_sql("c.oid"),
                         column_names_sql("k.conrelid", "k.conkey"), lineage_sql("t.oid"),
                         column_names_sql("k.confrelid", "k.confkey")),
             {},
             false}};
}

void read_keys(std::span<const Result> results, Catalog& catalog) {
    for (std::size_t index = 0; index < results[0].size(); ++index) {
        CatalogRow row{results[0], index};
        if (std::optional<CatalogTable>& table = catalog.tables[row.next<std::size_t>()]) {
            table->uniques.push_back({row.next(), row.names(), row.flag(), row.flag(), row.flag(), row.next()});
        }
    }
    for (std::size_t index = 0; index < results[1].size(); ++index) {
        CatalogRow row{results[1], index};
        if (std::optional<CatalogTable>& table = catalog.tables[row.next<std::size_t>()]) {
            table->lineage = row.next<Lineage>();
            table->heirs = row.next<std::vector<std::uint32_t>>();
        }
    }
    for (std::size_t index = 0; index < results[2].size(); ++index) {
        CatalogRow row{results[2], index};
        catalog.foreign_keys.push_back({row.next(), row.next(), row.table(), row.next<Lineage>(), row.names(),
                                        row.table(), row.next<Lineage>(), row.names(), row.letter(), row.letter(),
                                        row.flag(), row.flag(), row.flag(), row.flag()});
    }
}

}  // namespace holdfast::detail
