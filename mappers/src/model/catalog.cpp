#include "model/catalog.hpp"

#include "model/catalog_rows.hpp"
#include "model/lists.hpp"

#include <fmt/core.h>

namespace holdfast::detail {
namespace {

constexpr std::string_view asked_tables = R"(
WITH RECURSIVE asked AS (
    SELECT a.n - 1 AS n, pg_catalog.to_regclass(a.name)::oid AS oid FROM unnest($1::text[]) WITH ORDINALITY a(name, n)))";

constexpr std::string_view tables_sql = R"(
SELECT a.n, s.nspname, c.relname, c.relkind, EXISTS (
    SELECT FROM pg_trigger g JOIN pg_proc p ON p.oid = g.tgfoid
    WHERE NOT g.tgisinternal AND p.pronamespace IS DISTINCT FROM to_regnamespace('holdfast')
      AND (g.tgrelid = c.oid OR g.tgrelid IN (SELECT relid FROM pg_partition_tree(c.oid)))),
    c.oid, {}, EXISTS (SELECT FROM pg_rewrite WHERE ev_class = c.oid AND ev_type <> '1'), c.relrowsecurity,
    EXISTS (SELECT FROM pg_index i WHERE i.indrelid = c.oid AND (i.indisexclusion OR i.indisunique AND (
        NOT i.indisvalid OR i.indpred IS NOT NULL OR i.indexprs IS NOT NULL))),
    c.relkind = 'r' AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid)
FROM asked a JOIN pg_class c ON c.oid = a.oid JOIN pg_namespace s ON s.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'v', 'm'))";

constexpr std::string_view columns_sql = R"(,
domains AS (
    SELECT oid, typbasetype AS base, typtypmod AS modifier FROM pg_type WHERE typtype = 'd'
    UNION ALL
    SELECT d.oid, t.typbasetype, t.typtypmod FROM domains d JOIN pg_type t ON t.oid = d.base AND t.typtype = 'd'),
resolved AS (SELECT d.* FROM domains d JOIN pg_type t ON t.oid = d.base AND t.typtype <> 'd')
SELECT a.n, c.attname, format_type(c.atttypid, c.atttypmod), s.nspname, t.typname,
       CASE WHEN e.typtype = 'b' THEN e.typname ELSE '' END, e.typcategory, -- a user's enum can be called "date"
       t.typcategory = 'A', NOT c.attnotnull, c.atthasdef OR c.attidentity <> '', c.attgenerated <> '',
       c.attidentity = 'a', coalesce(l.collisdeterministic, true),
       (SELECT format('%I.%I', qs.nspname, q.relname)
        FROM pg_class q JOIN pg_namespace qs ON qs.oid = q.relnamespace
        WHERE q.relkind = 'S' AND q.oid IN (
            SELECT objid FROM pg_depend
            WHERE refclassid = 'pg_class'::regclass AND refobjid = c.attrelid AND refobjsubid = c.attnum
              AND classid = 'pg_class'::regclass AND deptype = 'i'
            UNION ALL
            SELECT p.refobjid FROM pg_attrdef f JOIN pg_depend p ON p.classid = 'pg_attrdef'::regclass AND p.objid = f.oid
            WHERE f.adrelid = c.attrelid AND f.adnum = c.attnum AND p.refclassid = 'pg_class'::regclass
              AND pg_get_expr(f.adbin, f.adrelid) LIKE 'nextval(%::regclass)')
        LIMIT 1),
       CASE WHEN t.typname IN ('varchar', 'bpchar') THEN nullif(coalesce(r.modifier, c.atttypmod), -1) - 4 END
FROM asked a
JOIN pg_attribute c ON c.attrelid = a.oid AND c.attnum > 0 AND NOT c.attisdropped
LEFT JOIN resolved r ON r.oid = c.atttypid
JOIN pg_type t ON t.oid = coalesce(r.base, c.atttypid)
JOIN pg_namespace s ON s.oid = t.typnamespace
LEFT JOIN resolved re ON re.oid = t.typelem
JOIN pg_type e ON e.oid = CASE WHEN t.typcategory = 'A' THEN coalesce(re.base, t.typelem) ELSE t.oid END
LEFT JOIN pg_collation l ON l.oid = c.attcollation
ORDER BY a.n, c.attnum)";

constexpr std::string_view sources_sql = R"(,
under AS (
    SELECT n, oid FROM asked
    UNION
    SELECT u.n, d.refobjid FROM under u JOIN pg_class v ON v.oid = u.oid AND v.relkind = 'v'
    JOIN pg_rewrite w ON w.ev_class = u.oid
    JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = w.oid AND d.refclassid = 'pg_class'::regclass)
SELECT u.n, s.nspname, c.relname, c.oid FROM under u JOIN pg_class c ON c.oid = u.oid JOIN pg_namespace s ON s.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'm'))";

CatalogColumn read_column(CatalogRow& row) {
    return {
        .name = row.next(),
        .declared_type = row.next(),
        .type = {.sql = quote_table(row.table()), .name = row.next(), .category = row.letter(), .array = row.flag()},
        .nullable = row.flag(),
        .has_default = row.flag(),
        .generated = row.flag(),
        .always_identity = row.flag(),
        .deterministic = row.flag(),
        .sequence = row.next<Value>().value_or(""),
        .max_length = row.next<std::optional<std::size_t>>()};
}

}  // namespace

Statement about(const std::vector<TableName>& names, std::string_view query) {
    std::vector<std::string> quoted;
    quoted.reserve(names.size());
    for (const TableName& name : names) {
        quoted.push_back(quote_table(name));
    }
    return {fmt::format("{}{}", asked_tables, query), {to_value(quoted)}, false};
}

std::string sql_literal(std::string_view text) {
    std::string literal = text.find('\\') == std::string_view::npos ? "'" : "E'";
    for (const char letter : text) {
        literal.append(letter == '\'' || letter == '\\' ? 2 : 1, letter);
    }
    return literal + '\'';
}

std::vector<std::string> read_marks(Executor& executor, const std::vector<TableName>& names) {
    return executor
        .run({.statements = {about(names,
                                   " SELECT array_agg(coalesce(holdfast.mark_of(oid), '') ORDER BY n) FROM asked")},
              .options = {.read_only = true},
              .keeps_session = true})
        .front()
        .get<std::optional<std::vector<std::string>>>()
        .value_or(std::vector<std::string>{});
}

std::string quote_table(const TableName& name) {
    return (name.schema.empty() ? "" : quote_identifier(name.schema) + '.') + quote_identifier(name.table);
}

Catalog read_catalog(Executor& executor, const std::vector<TableName>& names, Marks marks) {
    const auto about_tables = [&](std::string_view query) { return about(names, query); };
    std::vector<Statement> statements{
        about_tables(fmt::format(tables_sql, marks == Marks::with ? "holdfast.mark_of(c.oid)" : "''")),
        about_tables(columns_sql), about_tables(sources_sql)};
    const std::size_t first_of_keys = statements.size();
    append(statements, key_queries(names));
    // The planner's guesses for recursive queries are so high that it would spend a second compiling them.
    const std::vector<Result> results = executor.run(
        {.statements = std::move(statements),
         .options = {.isolation = Isolation::repeatable_read, .read_only = true, .settings = {{"jit", "off"}}},
         .keeps_session = true});

    Catalog catalog{std::vector<std::optional<CatalogTable>>(names.size()), {}};
    for (std::size_t index = 0; index < results[0].size(); ++index) {
        CatalogRow row{results[0], index};
        CatalogTable& table = catalog.tables[row.next<std::size_t>()].emplace();
        table.name = row.table();
        table.kind = row.letter();
        table.has_triggers = row.flag();
        table.oid = row.next<std::uint32_t>();
        table.mark = row.next();
        table.has_rules = row.flag();
        table.row_security = row.flag();
        table.has_other_exclusions = row.flag();
        table.has_inheritors = row.flag();
    }
    const auto for_each_row = [&](const Result& result, const auto& read) {
        for (std::size_t index = 0; index < result.size(); ++index) {
            CatalogRow row{result, index};
            if (std::optional<CatalogTable>& table = catalog.tables[row.next<std::size_t>()]) {
                read(*table, row);
            }
        }
    };
    for_each_row(results[1], [](CatalogTable& table, CatalogRow& row) { table.columns.push_back(read_column(row)); });
    for_each_row(results[2], [](CatalogTable& table, CatalogRow& row) {
        table.sources.push_back({row.table(), row.next<std::uint32_t>()});
    });
    read_keys(std::span{results}.subspan(first_of_keys), catalog);
    return catalog;
}

}  // namespace holdfast::detail
