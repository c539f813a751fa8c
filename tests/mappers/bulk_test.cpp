#include "site.hpp"

#include <holdfast/orm/pqxx.hpp>

#include <future>
#include <numeric>

namespace holdfast::testing::bulk {

struct Entry {
    int id{};
    std::optional<std::string> text{};
};

struct Log {
    int id{};
    std::optional<std::string> title{};
    std::optional<int> level{};
    std::vector<Entry> entries{};
};

struct Brief {
    int id{};
};

Site logs(const std::string& rows = "") {
    Model model;
    model.entity<Brief>("logs").key(&Brief::id, "id").read_only();
    model.entity<Log>("logs")
        .key(&Log::id, "id")
        .column(&Log::title, "title")
        .defaulted(&Log::level, "level")
        .version("version")
        .created_by("author")
        .created_at("made")
        .children(&Log::entries, "entries", "log",
                  [](auto& entry) { entry.key(&Entry::id, "id").column(&Entry::text, "text").position("place"); });
    return {
        "CREATE TABLE logs (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, title text UNIQUE, level int DEFAULT 3,"
        "    version int, author text, made timestamptz);"
        "CREATE TABLE entries (id serial PRIMARY KEY, log int REFERENCES logs, text text, place int);"
        "CREATE INDEX ON entries (log);" +
            rows,
        model, Route::direct};
}

const std::string many_logs =
    "INSERT INTO logs (title) SELECT generate_series(1, 2500);"
    "INSERT INTO entries (log, text, place) SELECT id, title, 1 FROM logs";

TEST_CASE("a stream gives every aggregate in order, from one snapshot") {
    Site site = logs(many_logs);
    int next = 2500;
    int whole = 0;
    site.db.stream(Query<Log>{}.order_by(field(&Log::id).descending()), [&](const Log& log) {
        if (next == 2500) {
            site.raw.run("DELETE FROM entries; DELETE FROM logs");
        }
        whole += log.id == next-- && log.entries.size() == 1 && log.entries[0].text == log.title ? 1 : 0;
    });
    CHECK(whole == 2500);
    CHECK(next == 0);
}

TEST_CASE("a stream fetches as it goes, and gives its connection back when the visitor throws") {
    Site site = logs(many_logs);
    std::size_t refills = 0;
    int visited = 0;
    const Brief* first = nullptr;
    site.db.stream<Brief>(field(&Brief::id) > 100, [&](const Brief& brief) {
        first = first == nullptr ? &brief : first;
        refills += &brief == first ? 1 : 0;
        ++visited;
    });
    CHECK(visited == 2400);
    CHECK(refills == 3);
    CHECK_THROWS_AS(site.db.stream<Log>({}, [](const Log&) { throw std::range_error{"enough"}; }), std::range_error);
    CHECK(site.db.pool().status().in_use == 0);
}

TEST_CASE("an import fills in keys, defaults, positions, versions and stamps, and keeps awkward text") {
    Site site = logs();
    const std::vector<Value> texts{"", std::nullopt, "a,\"b\"\r\n\\.\n\\N\t", "\\."};
    std::vector<Log> imported(12'000);
    imported[0].level = 9;
    for (const Value& text : texts) {
        imported.back().entries.push_back({.text = text});
    }
    CHECK(site.db.import <Log>("bo", imported) == imported.size());
    CHECK(site.raw.rows("SELECT level, version, author, count(made) FROM logs GROUP BY 1, 2, 3 ORDER BY 1") ==
          Texts{"3|1|bo|11999", "9|1|bo|1"});
    CHECK(each(site.db.select<Log>(any(&Log::entries)).at(0).entries, &Entry::text) == texts);
    CHECK(site.raw.rows("SELECT place FROM entries ORDER BY id") == Texts{"1", "2", "3", "4"});
    CHECK(site.db.import <Log>("bo", std::vector<Log>{}) == 0);
}

TEST_CASE("an import that fails at its last row stores nothing") {
    Site site = logs();
    std::vector<Log> imported(12'000);
    imported.front().title = imported.back().title = "twice";
    const auto error = thrown<ConstraintViolation>([&] { site.db.import <Log>("bo", imported); });
    CHECK(error.facts().constraint == "logs_title_key");
    CHECK(site.db.count<Log>() == 0);
}

TEST_CASE("an import holds the gate, so a commit that counted the rows waits for it and conflicts") {
    Site site = logs();
    auto counted = site.stage([](BusinessTransaction& tx) { tx.add(Log{.level = static_cast<int>(tx.count<Log>())}); });
    PlainConnection obstacle = site.raw.connect();
    obstacle.run("BEGIN; LOCK entries");
    auto importing =
        std::async(std::launch::async, [&] { site.db.import <Log>("bo", std::vector{Log{.entries = {{}}}}); });
    site.raw.wait_for_blocked(1);
    auto committing = std::async(std::launch::async, [&] { counted.commit(); });
    site.raw.wait_for_blocked(2);
    obstacle.run("COMMIT");
    importing.get();
    CHECK_THROWS_AS(committing.get(), Conflict);
}

struct Wide {
    int id{};
    int a{}, b{}, c{}, d{}, e{}, f{}, g{}, h{}, i{};
};

Site wide_rows(Route route, const std::string& rows = "") {
    Model model;
    auto wide = model.entity<Wide>("wide");
    wide.key(&Wide::id, "id");
    for (char name = 'a'; const auto member :
                          {&Wide::a, &Wide::b, &Wide::c, &Wide::d, &Wide::e, &Wide::f, &Wide::g, &Wide::h, &Wide::i}) {
        wide.column(member, std::string{name++});
    }
    return {
        "CREATE TABLE wide (id serial PRIMARY KEY, a int CHECK (a >= 0), b int, c int, d int, e int, f int, g int,"
        "h int, i int);" +
            rows,
        model, route};
}

TEST_CASE("more new values than a statement has parameters are stored together or not at all") {
    const Site site = wide_rows(each_route());
    auto tx = site.stage([](BusinessTransaction& staged) {
        for (int row = 1; row <= 7000; ++row) {
            staged.add(Wide{.a = row < 7000 ? 1 : -1, .i = row});
        }
    });
    CHECK_THROWS_AS(tx.commit(), ConstraintViolation);
    CHECK(site.db.count<Wide>() == 0);
    tx.added<Wide>().back().a = 1;
    tx.commit();
    CHECK(site.db.sum(&Wide::i) == 7000 * 7001 / 2);
}

TEST_CASE("more keys than a statement has parameters are loaded and validated") {
    Model model;
    model.entity<Brief>("briefs").key(&Brief::id, "id").version("version");
    Site site{
        "CREATE TABLE briefs AS SELECT generate_series(1, 70000) AS id, 1 AS version;"
        "ALTER TABLE briefs ADD PRIMARY KEY (id)",
        model, Route::direct};
    std::vector<int> keys(70'000);
    std::iota(keys.begin(), keys.end(), 1);
    auto tx = site.db.begin("ann");
    CHECK(tx.read_all<Brief>(keys).back().id == 70'000);
    tx.add(Brief{-1});
    site.raw.run("UPDATE briefs SET version = 2 WHERE id = 69999");
    CHECK(thrown<Conflict>([&] { tx.commit(); }).stale().at(0).key == "69999");
    site.raw.run("UPDATE briefs SET version = 1 WHERE id = 69999");
    tx.commit();
    CHECK(site.db.find<Brief>(-1));
}

TEST_CASE("one's own SQL takes parameters, fills structs, and cannot write") {
    const Site site = logs("INSERT INTO logs (title, level) VALUES ('a', 1), ('b', 1), ('it''s', NULL)");
    struct Tally {
        std::optional<int> level{};
        std::int64_t count{};
    };
    const Result result =
        site.db.query(sql("SELECT level, count(*) FROM logs WHERE title <> $1 GROUP BY 1 ORDER BY 1", "b"));
    const std::vector<Tally> tallies = result.as(&Tally::level, &Tally::count);
    CHECK(each(tallies, &Tally::level) == std::vector<std::optional<int>>{1, std::nullopt});
    CHECK(each(tallies, &Tally::count) == std::vector<std::int64_t>{1, 1});
    CHECK_THROWS_AS(result.as(&Tally::level), UsageError);
    CHECK(thrown<ValueError>([&] { result.as(&Tally::count, &Tally::level); }).facts().column == "level");
    CHECK(thrown<DatabaseError>([&] { site.db.query({"DELETE FROM logs"}); }).facts().sqlstate == "25006");
}

TEST_CASE("the mappers share a system transaction with libpqxx code, and its outcome") {
    Site site = logs();
    for (const bool keep : {false, true}) {
        SystemTransaction transaction{site.db.pool()};
        with_pqxx(transaction,
                  [](pqxx::transaction_base& own) { own.exec("INSERT INTO logs (title) VALUES ('raw')"); });
        const Reader inside = site.db.within(transaction);
        auto tx = site.db.begin("ann", {.within = &transaction});
        tx.edit<Log>(inside.select<Log>().at(0).id).entries.push_back({.text = "mapped"});
        tx.commit();
        with_pqxx(transaction, [](pqxx::transaction_base& own) { own.exec("UPDATE entries SET text = upper(text)"); });
        Value streamed;
        inside.stream<Log>({}, [&](const Log& log) { streamed = log.entries.at(0).text; });
        CHECK(streamed == "MAPPED");
        CHECK(site.db.count<Log>() == 0);
        if (keep) {
            transaction.commit();
        }
    }
    CHECK(site.raw.rows("SELECT title, text FROM logs, entries") == Texts{"raw|MAPPED"});
}

}  // namespace holdfast::testing::bulk
