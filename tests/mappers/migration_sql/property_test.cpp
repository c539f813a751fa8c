#include "migration_files.hpp"

#include <holdfast/holdfast.hpp>
#include <holdfast/mappers/scaffold.hpp>

#include <array>
#include <random>

namespace holdfast::testing {
namespace {

struct Bolt {
    int id{};
};
struct Piece {
    int id{};
    std::int64_t maker{};
    std::string label{"new"};
    std::vector<Bolt> bolts{};
};
struct Size {
    int width{};
    int height{};
};
struct Maker {
    std::int64_t id{};
    bool gone{};
};

/// Each line of members can stand for one column.
// clang-format off
struct Thing {
    int short_id{}; std::int64_t id{};
    std::int16_t tiny{1}; int whole{2}; std::optional<std::int64_t> large{3}; Decimal exact{4};
    std::string word{"it's"}; std::optional<std::string> maybe_word{"x"};
    float rough{1.5}; double fine{2.5};
    std::optional<Uuid> token{Uuid::random()};
    std::vector<int> few{1}; std::vector<std::int64_t> many{2};
    Json notes{};
    std::optional<std::int64_t> maker{};
    std::optional<Size> size{};
    std::vector<Piece> pieces{};
    std::vector<std::int64_t> fans{};
};
// clang-format on

/// The choices that make a model.
class Design {
public:
    enum Choice {
        key,
        number,
        text,
        real,
        token,
        list,
        notes,
        maker,
        size,
        stamps,
        pieces,
        place,
        bolts,
        fans,
        removal,
        count
    };

    Design(std::mt19937& random, bool tenant) : tenant_{tenant} {
        for (auto& choice : choices_) {
            choice = random() % 60;
        }
    }

    /// A design that has about half of the choices in common with this one.
    Design changed(std::mt19937& random, bool tenant) const {
        Design other{random, tenant};
        for (std::size_t index = 0; index < count; ++index) {
            other.choices_[index] = random() % 2 == 0 ? choices_[index] : other.choices_[index];
        }
        // A double cannot become a float without a decision.
        other.choices_[real] = of(real, 3) == 2 && other.of(real, 3) == 1 ? 2 : other.choices_[real];
        return other;
    }

    bool has_tenant() const { return tenant_; }

    Model model() const {
        Model model;
        Mapping<Maker> makers = model.entity<Maker>("makers").key(&Maker::id, "id");
        Mapping<Thing> thing = model.entity<Thing>("things");
        has(key) ? thing.key(&Thing::id, "id") : thing.key(&Thing::short_id, "id");
        map_columns(thing);
        if (has_tenant()) {
            makers.tenant("tenant");
            thing.tenant("tenant");
        }
        if (has(removal)) {
            thing.soft_delete("removed_at");
            makers.column(&Maker::gone, "gone").soft_delete("gone");
        }
        if (has(maker)) {
            thing.column(&Thing::maker, "maker").reference<Maker>(&Thing::maker);
        }
        if (has(stamps)) {
            thing.version("version").created_at("created_at").modified_by("modified_by");
        }
        if (has(pieces)) {
            thing.children(&Thing::pieces, "pieces", "thing", [&](Mapping<Piece>& piece) { map_piece(piece); });
        }
        if (has(fans)) {
            thing.links(&Thing::fans, "fans", "thing", "maker").reference<Maker>(&Thing::fans);
        }
        return model;
    }

private:
    std::size_t of(Choice choice, std::size_t options) const { return choices_[choice] % options; }
    bool has(Choice choice) const { return of(choice, 3) != 0; }

    void map_columns(Mapping<Thing>& thing) const {
        const auto one_of = [&](Choice choice, const char* column, auto... members) {
            std::size_t left = of(choice, sizeof...(members) + 1);
            ((--left == 0 ? thing.column(members, column) : thing), ...);
        };
        one_of(number, "number", &Thing::tiny, &Thing::whole, &Thing::large, &Thing::exact);
        one_of(text, "a \"word\"", &Thing::word, &Thing::maybe_word);
        one_of(real, "real", &Thing::rough, &Thing::fine);
        one_of(list, "list", &Thing::few, &Thing::many);
        one_of(notes, "notes", &Thing::notes);
        if (has(token)) {
            of(token, 2) == 0 ? thing.defaulted(&Thing::token, "token") : thing.column(&Thing::token, "token");
        }
        if (has(size)) {
            thing.embedded(&Thing::size, [](Mapping<Size>& value) {
                value.column(&Size::width, "width").column(&Size::height, "height");
            });
        }
    }

    void map_piece(Mapping<Piece>& piece) const {
        piece.key(&Piece::id, "id").column(&Piece::maker, "maker");
        if (of(pieces, 2) == 0) {
            piece.column(&Piece::label, "label").reference<Maker>(&Piece::maker);
        }
        if (has(place)) {
            piece.position("place");
        }
        if (has(bolts)) {
            piece.children(&Piece::bolts, "bolts", "piece", [](Mapping<Bolt>& bolt) { bolt.key(&Bolt::id, "id"); });
        }
    }

    std::array<std::size_t, count> choices_{};
    bool tenant_;
};

Database started(const TestDatabase& server, const Design& design) {
    const Database db{server.url(), design.model(), {.record_duties = false}};
    return design.has_tenant() ? db.for_tenant("7") : db;
}

void add_thing(const Database& db, int number) {
    auto tx = db.begin("martin");
    const std::int64_t maker = tx.add(Maker{}).id;
    tx.add(Thing{.short_id = number,
                 .id = number,
                 .maker = maker,
                 .size = Size{3, 4},
                 .pieces = {{.maker = maker, .bolts = {{}, {}}}, {.maker = maker}},
                 .fans = {maker}});
    tx.commit();
}

/// A query for all rows of the tables that there are now, as JSON.
std::string all_rows(TestDatabase& server) {
    return server.value(R"(
        SELECT string_agg(format('SELECT to_jsonb(t) || jsonb_build_object(''table'', %L) AS row FROM %1$I t', tablename), ' UNION ALL ')
        FROM pg_tables WHERE schemaname = 'public')");
}

bool has_statements(const std::string& sql) {
    return sql.find(";\n") != std::string::npos;
}

}  // namespace

TEST_CASE("for random pairs of models, the SQL makes the second one start, and keeps the data") {
    TestDatabase server;
    Pool pool{server.url(), {.size = 1}};
    for (unsigned seed = 1; seed <= 18; ++seed) {
        CAPTURE(seed);
        std::mt19937 random{seed};
        // In turn, a tenant comes, stays, goes and stays away.
        const Design first{random, seed % 4 >= 2};
        const Design second = first.changed(random, seed % 4 == 1 || seed % 4 == 2);
        server.run("SET client_min_messages = error; DROP SCHEMA public CASCADE; CREATE SCHEMA public");
        server.run(migration_sql(pool, first.model()));
        REQUIRE(migration_sql(pool, first.model()) == "");
        add_thing(started(server, first), 1);
        const std::string rows = all_rows(server);
        server.run("DROP TABLE IF EXISTS before; CREATE TEMPORARY TABLE before AS " + rows);

        const std::string sql = migration_sql(pool, second.model());
        CAPTURE(sql);
        const Migrator runner = runner_of(server, sql);
        for (const std::string& statement : seed % 5 == 0 ? flagged_in(runner.check()) : std::vector<std::string>{}) {
            CHECK_CONTAINS(statement, " TYPE ");
        }
        runner.up();
        const Database db = started(server, second);
        CHECK(server.rows("SELECT row FROM before b WHERE NOT EXISTS (SELECT FROM (" + rows +
                          ") a WHERE a.row @> b.row)") == std::vector<std::string>{});

        CHECK((contains(sql, "added empty") || first.has_tenant() || !second.has_tenant()));
        if (contains(sql, "added empty")) {
            // One statement, so that the foreign keys see all the tenants at once.
            server.run(server.value(R"(
                SELECT 'WITH ' || string_agg(format('%I AS (UPDATE %I SET tenant = ''7'')', '_' || table_name, table_name), ', ') || ' SELECT'
                FROM information_schema.columns WHERE table_schema = 'public' AND column_name = 'tenant')"));
            runner_of(server, migration_sql(pool, second.model())).up();
        }
        const std::string rest = migration_sql(pool, second.model());
        CHECK_MESSAGE(!has_statements(rest), rest);
        CHECK(db.find<Thing>(1).has_value());
        CHECK(db.find<Maker>(1).has_value());
        if (!contains(rest, "does not write")) {
            add_thing(db, 2);
        }
    }
}

}  // namespace holdfast::testing
