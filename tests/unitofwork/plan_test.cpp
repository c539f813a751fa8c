#include "query/queries.hpp"
#include "rows/objects.hpp"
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
        entry.base = detail::Record{{entry.key, "0"}};
        entry.object = table.description->create();
        detail::populate(table, *entry.base, entry.object.get());
        entry.present = entry.whole = true;
        entry.use = use;
        return entry;
    }

    template <char Name>
    void edited(int id) {
        static_cast<Cell<Name>*>(loaded<Name>(id, detail::Use::edit).object.get())->value = 1;
    }

    template <char Name>
    void missed(int id) {
        work.entry(schema_.root(typeid(Cell<Name>)), std::to_string(id)).missed = true;
    }

    template <char Name>
    void counted() {
        const detail::Table& table = schema_.root(typeid(Cell<Name>));
        work.track({&table, detail::bind_query(table, {.yield = {detail::Function::count}}), {"1"}});
    }

    detail::Plan plan(decltype(detail::plan_commit)& planner = detail::plan_commit) {
        changes_ = detail::find_changes(work);
        return planner(work, changes_, {.receipt_lifetime = std::chrono::seconds{60}});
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
        table.sources = {table.name};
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
    detail::Changes changes_;
};

/// Each statement that locks rows, as "a 1 SHARE".
Lines row_locks(const detail::Plan& plan) {
    Lines locks;
    for (const Statement& statement : plan.statements) {
        const std::string& text = statement.sql;
        if (const std::size_t clause = text.find(" FOR "); clause != std::string::npos) {
            locks.push_back(text.substr(text.find(R"("public".")") + 10, 1) + ' ' + statement.parameters.at(0).value() +
                            text.substr(clause + 4, text.find(" OF t") - clause - 4));
        }
    }
    return locks;
}

TEST_CASE_FIXTURE(Planning, "a plan goes from the receipt to the writes, in one order") {
    edited<'a'>(1);
    missed<'b'>(1);
    counted<'c'>();
    work.revision = "resumed";
    work.locks["a name"] = {};
    const Lines marks{"INSERT INTO holdfast.receipts",
                      "DELETE FROM holdfast.drafts",
                      "pg_advisory_xact_lock",
                      "FOR NO KEY UPDATE",
                      R"("public"."b")",
                      R"("public"."c")",
                      "holdfast.",
                      "holdfast.",
                      R"(UPDATE "public"."a")"};
    const detail::Plan commit = plan();
    REQUIRE(commit.statements.size() == marks.size());
    for (std::size_t step = 0; step < marks.size(); ++step) {
        CHECK_CONTAINS(commit.statements[step].sql, marks[step]);
    }
    CHECK(commit.steps[6].purpose == detail::Purpose::own_locks);
    CHECK(commit.steps[7].purpose == detail::Purpose::others_locks);
}

TEST_CASE_FIXTURE(Planning, "a plan takes each gate once, by name, in its strongest mode, and none for plain reads") {
    counted<'c'>();
    edited<'c'>(1);
    loaded<'b'>(1, detail::Use::read);
    edited<'a'>(1);
    const Statement gates = plan().statements.at(1);
    CHECK(gates.parameters == std::vector<Value>{R"("public"."a")", R"("public"."c")"});
    CHECK(gates.sql.find("xact_lock_shared(") < gates.sql.find("$1"));
    CHECK(gates.sql.find("xact_lock(") > gates.sql.find("$1"));
    CHECK_CONTAINS(gates.sql, "xact_lock(");

    missed<'a'>(2);
    CHECK_FALSE(contains(plan().statements.at(1).sql, "shared"));
}

TEST_CASE_FIXTURE(Planning, "a plan locks rows by table and key, whatever their mode and the order of loading") {
    loaded<'c'>(1, detail::Use::edit);
    loaded<'a'>(3, detail::Use::edit).present = false;
    edited<'b'>(1);
    loaded<'a'>(2, detail::Use::read);
    edited<'a'>(1);
    CHECK(row_locks(plan()) == Lines{"a 1 NO KEY UPDATE", "a 2 SHARE", "a 3 UPDATE", "b 1 NO KEY UPDATE", "c 1 SHARE"});

    const detail::Plan validation = plan(detail::plan_validation);
    CHECK(row_locks(validation).empty());
    for (const Statement& statement : validation.statements) {
        CHECK(statement.sql.starts_with("SELECT"));
        CHECK_FALSE(contains(statement.sql, "advisory"));
    }
}

}  // namespace
}  // namespace holdfast::testing
