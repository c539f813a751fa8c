#include "query/queries.hpp"
#include "schema.hpp"

#include "commit/plan.hpp"
#include "shop.hpp"

namespace holdfast::testing {
namespace {

template <char Name>
struct Cell {
    int id{};
    int value{};
};

/// Tracked state over the tables a, b and c, made up without a database.
class Planning {
public:
    template <char Name>
    detail::Entry& loaded(int id, detail::Use use) {
        const detail::Table& table = schema_.root(typeid(Cell<Name>));
        detail::Entry& entry = work.entry(table, std::to_string(id));
        entry.came_along({{entry.key, "0"}}, 0);
        entry.hand_out(use, std::nullopt);
        return entry;
    }

    template <char Name>
    void edited(int id) {
        static_cast<Cell<Name>*>(loaded<Name>(id, detail::Use::edit).object())->value = 1;
    }

    template <char Name>
    void missed(int id) {
        work.entry(schema_.root(typeid(Cell<Name>)), std::to_string(id)).found_missing();
    }

    template <char Name>
    void counted() {
        const detail::Table& table = schema_.root(typeid(Cell<Name>));
        work.track({&table, detail::bind_query(table, {.yield = {detail::Function::count}}), {"1"}});
    }

    Lines plan(decltype(detail::plan_commit)& planner = detail::plan_commit) {
        const detail::Changes changes = detail::find_changes(work);
        Lines texts;
        for (const detail::Step& step : planner(work, changes, {{detail::Proof::Kind::receipt}})) {
            texts.push_back(step.statement.sql + ' ' + *to_value(step.statement.parameters));
        }
        return texts;
    }

    detail::Work work;

private:
    template <char Name>
    static void add_table(Model& model, detail::Catalog& catalog) {
        const std::string name{Name};
        model.entity<Cell<Name>>(name).key(&Cell<Name>::id, "id").column(&Cell<Name>::value, "value");
        detail::CatalogTable& table = catalog.tables.emplace_back().emplace();
        table.name = {"public", name};
        for (const char* column : {"id", "value"}) {
            table.columns.push_back(
                {column, "integer", {"int4", "int4", 'N'}, false, false, false, false, true, {}, {}});
        }
        table.uniques = {{"key", {"id"}, true}};
        table.oid = static_cast<unsigned char>(Name);
        table.sources = {{table.name, table.oid}};
    }

    static detail::Schema three_tables() {
        Model model;
        detail::Catalog catalog;
        add_table<'c'>(model, catalog);
        add_table<'a'>(model, catalog);
        add_table<'b'>(model, catalog);
        return {model, catalog};
    }

    detail::Schema schema_ = three_tables();
};

/// Each statement that locks a row, as "a 1 SHARE". An update does so too.
Lines row_locks(const Lines& plan) {
    Lines locks;
    for (const std::string& text : plan) {
        const std::size_t clause = text.find(" FOR ");
        if (clause != std::string::npos || text.starts_with("WITH w AS (UPDATE")) {
            locks.push_back(text.substr(text.find(R"("public".")") + 10, 1) + ' ' +
                            text.substr(text.rfind('{') + 1, 1) +
                            (clause == std::string::npos ? " by its write"
                                                         : text.substr(clause + 4, text.find(" OF t") - clause - 4)));
        }
    }
    return locks;
}

TEST_CASE_FIXTURE(Planning, "a plan goes from the receipt to the user's own statements, in one order") {
    edited<'a'>(1);
    missed<'b'>(1);
    counted<'c'>();
    work.revision = "resumed";
    work.locks["a name"] = {};
    work.statements = {{"SELECT 'mine'"}};
    const Lines marks{"INSERT INTO holdfast.receipts",
                      "DELETE FROM holdfast.drafts",
                      "set_config('lock_timeout', $1",
                      "pg_advisory_xact_lock",
                      "FOR NO KEY UPDATE",
                      R"("public"."b")",
                      R"("public"."c")",
                      "holdfast.consume_locks",
                      "holdfast.require_free",
                      R"(UPDATE "public"."a")",
                      "current_setting('holdfast.lock_timeout')",
                      "'off'",
                      "'mine'"};
    const Lines commit = plan();
    REQUIRE(commit.size() == marks.size());
    for (std::size_t step = 0; step < marks.size(); ++step) {
        CHECK_CONTAINS(commit[step], marks[step]);
    }
}

TEST_CASE_FIXTURE(Planning, "a plan takes each gate once, by name, in its strongest mode, and none for plain reads") {
    counted<'c'>();
    edited<'c'>(1);
    loaded<'b'>(1, detail::Use::read);
    edited<'a'>(1);
    CHECK_CONTAINS(plan().at(2),
                   "true), pg_advisory_xact_lock_shared(1212565332, '97'::oid::int4), "
                   "pg_advisory_xact_lock(1212565332, '99'::oid::int4) WHERE");

    missed<'a'>(2);
    CHECK_FALSE(contains(plan().at(2), "shared"));
}

TEST_CASE_FIXTURE(Planning, "a plan locks rows by table and key, whatever their mode and the order of loading") {
    loaded<'c'>(1, detail::Use::edit);
    loaded<'a'>(3, detail::Use::edit).remove();
    edited<'b'>(1);
    loaded<'a'>(2, detail::Use::read);
    edited<'a'>(1);
    CHECK(row_locks(plan()) == Lines{"a 1 by its write", "a 2 SHARE", "a 3 UPDATE", "b 1 by its write", "c 1 SHARE"});

    counted<'c'>();  // no write may come before a query is checked
    CHECK(row_locks(plan()) == Lines{"a 1 NO KEY UPDATE", "a 2 SHARE", "a 3 UPDATE", "b 1 NO KEY UPDATE", "c 1 SHARE"});

    const Lines validation = plan(detail::plan_validation);
    CHECK(row_locks(validation).empty());
    for (const std::string& text : validation) {
        CHECK(text.starts_with("SELECT"));
        CHECK_FALSE(contains(text, "advisory"));
    }
}

}  // namespace
}  // namespace holdfast::testing
