#include "model/catalog_columns.hpp"

#include "model/catalog_rows.hpp"

#include <fmt/core.h>

namespace holdfast::detail {
namespace {

// `origins` follows each column of an updatable view down to the one whose default an insert would use. Only the view's
// parse tree tells which that is. It lists the columns of subqueries too, so all of that name and number must agree.
constexpr std::string_view columns_sql = R"(,
domains AS (
    SELECT oid, typbasetype AS base, typtypmod AS modifier FROM pg_type WHERE typtype = 'd'
    UNION ALL
    SELECT d.oid, t.typbasetype, t.typtypmod FROM domains d JOIN pg_type t ON t.oid = d.base AND t.typtype = 'd'),
resolved AS (SELECT d.* FROM domains d JOIN pg_type t ON t.oid = d.base AND t.typtype <> 'd'),
origins AS (
    SELECT a.n, attnum, attrelid AS relation, attnum AS number, 0 AS depth
    FROM asked a JOIN pg_attribute ON attrelid = a.oid AND attnum > 0 AND NOT attisdropped
    UNION ALL
    SELECT o.n, o.attnum, shown.relation, shown.number, o.depth + 1
    FROM origins o JOIN pg_attribute v ON v.attrelid = o.relation AND v.attnum = o.number AND NOT v.atthasdef
    JOIN pg_rewrite w ON w.ev_class = o.relation AND w.ev_type = '1' AND o.depth < 32, LATERAL (
        SELECT min(m[2])::oid AS relation, min(m[3])::int2 AS number
        FROM regexp_matches(w.ev_action::text, ':resno ' || o.number ||
            ' :resname ([^ ]+) :ressortgroupref [0-9]+ :resorigtbl ([0-9]+) :resorigcol ([0-9]+)', 'g') m
        WHERE m[1] = v.attname::text HAVING count(DISTINCT m) = 1) shown
    WHERE shown.number > 0 AND pg_relation_is_updatable(o.relation, true) <> 0)
SELECT a.n, c.attname, format_type(c.atttypid, c.atttypmod), s.nspname, t.typname,
       CASE WHEN e.typtype = 'b' THEN e.typname ELSE '' END, e.typcategory, -- a user's enum can be called "date"
       t.typcategory = 'A', has_schema_privilege(s.oid, 'USAGE'), coalesce(p.oprnamespace::regnamespace::text, ''),
       EXISTS (SELECT FROM pg_operator WHERE oprname = '~~' AND oprleft = t.oid AND oprright = 'text'::regtype
                                         AND oprnamespace = p.oprnamespace),
       CASE WHEN t.typtype IN ('c', 'r', 'm') THEN ARRAY(
           WITH RECURSIVE parts AS (
               SELECT t.oid
               UNION
               SELECT part.oid FROM parts JOIN pg_type w USING (oid), LATERAL (
                   VALUES (w.typelem), (w.typbasetype)
                   UNION ALL SELECT atttypid FROM pg_attribute WHERE attrelid = w.typrelid AND attnum > 0
                   UNION ALL SELECT rngsubtype FROM pg_range g -- older servers have no multiranges
                             WHERE w.oid IN (rngtypid, (to_jsonb(g) ->> 'rngmultitypid')::oid)) part(oid))
           SELECT CASE typtype WHEN 'c' THEN 'record' ELSE typname::text END FROM parts JOIN pg_type USING (oid)
           WHERE typtype = 'c' OR typtype = 'b' AND typnamespace = 'pg_catalog'::regnamespace) ELSE ARRAY[]::text[] END,
       NOT c.attnotnull, d.tree IS NOT NULL OR o.attidentity <> '', c.attgenerated <> '',
       c.attidentity = 'a', coalesce(l.collisdeterministic, true),
       (SELECT CASE WHEN has_schema_privilege(qs.oid, 'USAGE') THEN format('%I.%I', qs.nspname, q.relname)
                    ELSE q.oid::text END
        FROM pg_class q JOIN pg_namespace qs ON qs.oid = q.relnamespace
        WHERE q.relkind = 'S' AND q.oid IN (
            SELECT objid FROM pg_depend
            WHERE refclassid = 'pg_class'::regclass AND refobjid = o.attrelid AND refobjsubid = o.attnum
              AND classid = 'pg_class'::regclass AND deptype = 'i'
            UNION ALL
            SELECT refobjid FROM pg_depend
            WHERE classid = d.class AND objid = d.oid AND refclassid = 'pg_class'::regclass
              AND pg_get_expr(d.tree, o.attrelid) LIKE 'nextval(%::regclass)')
        LIMIT 1),
       CASE WHEN t.typname IN ('varchar', 'bpchar') THEN nullif(coalesce(r.modifier, c.atttypmod), -1) - 4 END,
       {},
       EXISTS (SELECT FROM regexp_matches(d.tree::text, ':funcid ([0-9]+)', 'g') m
               JOIN pg_proc ON pg_proc.oid = m[1]::oid AND provolatile = 'v'),
       o.attgenerated = '' AND o.attidentity <> 'a' AND
           CASE WHEN k.relkind = 'v' THEN pg_column_is_updatable(k.oid, c.attnum, false) ELSE true END
FROM (SELECT DISTINCT ON (n, attnum) * FROM origins ORDER BY n, attnum, depth DESC) origin
JOIN asked a USING (n) JOIN pg_class k ON k.oid = a.oid
JOIN pg_attribute c ON c.attrelid = a.oid AND c.attnum = origin.attnum
JOIN pg_attribute o ON o.attrelid = origin.relation AND o.attnum = origin.number
LEFT JOIN LATERAL (
    SELECT 'pg_attrdef'::regclass AS class, oid, adbin AS tree FROM pg_attrdef
    WHERE adrelid = o.attrelid AND adnum = o.attnum
    UNION ALL
    SELECT 'pg_type'::regclass, oid, typdefaultbin FROM pg_type WHERE oid = o.atttypid AND NOT o.atthasdef) d ON true
LEFT JOIN resolved r ON r.oid = c.atttypid
JOIN pg_type t ON t.oid = coalesce(r.base, c.atttypid)
JOIN pg_namespace s ON s.oid = t.typnamespace
LEFT JOIN resolved re ON re.oid = t.typelem
JOIN pg_type e ON e.oid = CASE WHEN t.typcategory = 'A' THEN coalesce(re.base, t.typelem) ELSE t.oid END
LEFT JOIN LATERAL (
    SELECT oprnamespace FROM pg_operator
    WHERE oprname = '=' AND oprleft = t.oid AND oprright = t.oid AND s.nspname <> 'pg_catalog'
    ORDER BY oprnamespace <> s.oid, oid LIMIT 1) p ON true
LEFT JOIN pg_collation l ON l.oid = c.attcollation
ORDER BY a.n, c.attnum)";

// Rounded as the column would round it, but never cut short.
constexpr std::string_view default_column_sql = R"(holdfast.default_sql(d.tree, o.attrelid, t.oid,
           CASE WHEN t.typcategory = 'S' THEN -1 ELSE coalesce(r.modifier, c.atttypmod) END))";

CatalogColumn read_column(CatalogRow& row) {
    return {.name = row.next(),
            .declared_type = row.next(),
            .type = {.sql = quote_table(row.table()),
                     .name = row.next(),
                     .category = row.letter(),
                     .array = row.flag(),
                     .nameable = row.flag(),
                     .operators = row.next(),
                     .has_like = row.flag(),
                     .parts = row.names()},
            .nullable = row.flag(),
            .has_default = row.flag(),
            .generated = row.flag(),
            .always_identity = row.flag(),
            .deterministic = row.flag(),
            .sequence = row.next<Value>().value_or(""),
            .max_length = row.next<std::optional<std::size_t>>(),
            .default_sql = row.next<Value>().value_or(""),
            .volatile_default = row.flag(),
            .writable = row.flag()};
}

}  // namespace

Statement column_query(const std::vector<TableName>& names, Marks marks) {
    return about(names, fmt::format(columns_sql, marks == Marks::with ? default_column_sql : "NULL"));
}

void read_columns(const Result& result, Catalog& catalog) {
    for (std::size_t index = 0; index < result.size(); ++index) {
        CatalogRow row{result, index};
        if (std::optional<CatalogTable>& table = catalog.tables[row.next<std::size_t>()]) {
            table->columns.push_back(read_column(row));
        }
    }
}

}  // namespace holdfast::detail
