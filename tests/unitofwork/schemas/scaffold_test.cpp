#include "run_holdfast.hpp"

#include <holdfast/holdfast.hpp>

#include <sstream>

namespace holdfast::testing {
namespace {

std::string scaffolded(const TestDatabase& db, std::vector<std::string> options = {}) {
    options.insert(options.begin(), "scaffold");
    const Finished finished = run_holdfast(db.url(), std::move(options));
    REQUIRE_MESSAGE(finished.exit_code == 0, finished.errors);
    return finished.output;
}

/// C++ that loads every row of the database `from`, and adds them all to `to` in one business transaction.
/// It only reads the views, which must have rows.
std::string copy_function(const std::string& header) {
    std::string code = R"(
        void copy(const char* from, const char* to) {
            const holdfast::Database source{from, make_model()};
            const holdfast::Database target{to, make_model()};
            auto tx = target.begin("copier");)";
    std::istringstream lines{header};
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with("struct ")) {
            const std::string type = line.substr(7, line.size() - 9);
            code += contains(header, ".key(&" + type + "::")
                        ? "for (auto& row : source.select<" + type + ">()) { tx.add(row); }\n"
                        : "if (source.select<" + type + ">().empty()) { throw 1; }\n";
        }
    }
    return code + "tx.commit(); }\n";
}

void compile_and_run(const TemporaryFolder& folder, const std::string& code, std::vector<std::string> arguments) {
    const std::string program = folder.path() + "/copy";
    const Finished compiled =
        run_command({{HOLDFAST_COMPILER, folder.write("copy.cpp", code), "-o", program, HOLDFAST_COMPILER_OPTIONS}});
    REQUIRE_MESSAGE(compiled.exit_code == 0, compiled.errors);
    arguments.insert(arguments.begin(), program);
    const Finished ran = run_command({std::move(arguments)});
    REQUIRE_MESSAGE(ran.exit_code == 0, ran.errors);
}

std::vector<std::string> user_tables(TestDatabase& db) {
    return db.rows(R"(SELECT oid::regclass FROM pg_class WHERE relkind = 'r'
                      AND relnamespace::regnamespace::text !~ '^(pg_|holdfast$|information_schema)' ORDER BY relname)");
}

void empty_tables(TestDatabase& db) {
    for (const std::string& table : user_tables(db)) {
        db.run("SET client_min_messages = warning; TRUNCATE " + table + " CASCADE");
    }
}

/// Returns the number of rows.
std::size_t check_same_data(TestDatabase& original, TestDatabase& copy) {
    std::size_t count = 0;
    for (const std::string& table : user_tables(original)) {
        const std::string query = "SELECT ROW(t.*)::text COLLATE \"C\" FROM " + table + " t ORDER BY 1";
        const std::vector<std::string> rows = original.rows(query);
        const bool same = copy.rows(query) == rows;
        CHECK_MESSAGE(same, table);
        count += rows.size();
    }
    return count;
}

constexpr const char* awkward_schema = R"sql(
    CREATE SCHEMA "a.b";
    CREATE TYPE "a.b".date AS ENUM ('blind', 'double');
    CREATE TYPE pair AS (x int, y text);
    CREATE DOMAIN positive AS numeric(8, 2) CHECK (VALUE > 0);
    CREATE DOMAIN numbers AS int[];
    CREATE TABLE class (
        class int PRIMARY KEY, "Class" int, class_ int, class_2 int, errno int, "EOF" int, "NULL" int, linux int,
        unix int, stdin int, st_mtime int, si_pid int, std text, holdfast numeric, make_model int, model int,
        int32_t int, "and" int, assert int, "two words" int, two_words int, "2nd" int, "größe" int, "名前" text,
        "住所" text, "a""b'c" int, "back\" int, U&"line\000Abreak" int, "*/ /*" int, "what??/" int, U&"\202Eover" int,
        "__x__" int, "{}" int, "%s $1" int);
    INSERT INTO class (class, errno, "名前", "back\", U&"line\000Abreak", "{}") VALUES (1, 2, '三', 4, 5, 6);
    DO $$ DECLARE name text; BEGIN
        FOREACH name IN ARRAY ARRAY['std', 'holdfast', 'make_model', 'model', 'FILE', 'e_o_f', 'p_r_id64', 'time',
            'Order Details', 'order_details', '2020', '表', 'dot.ted', E'new\nline\\', 'say "*/"'] LOOP
            EXECUTE format('CREATE TABLE %1$I (%1$I int PRIMARY KEY REFERENCES class); INSERT INTO public.%1$I VALUES (1)', name);
        END LOOP;
    END $$;
    CREATE TABLE "a.b".class (a text, b int, c int NOT NULL, PRIMARY KEY (b, a));
    CREATE TABLE unique_only (
        f float8 PRIMARY KEY, u uuid NOT NULL UNIQUE, a text, b int, FOREIGN KEY (a, b) REFERENCES "a.b".class (a, b));
    INSERT INTO "a.b".class VALUES ('x, "y"', 1, 2);
    INSERT INTO unique_only VALUES (0.1, gen_random_uuid(), 'x, "y"', 1);
    CREATE TABLE types (
        id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, twice int GENERATED ALWAYS AS (id * 2) STORED, n serial,
        made timestamptz NOT NULL DEFAULT now(), maybe int DEFAULT 5, flag bool, flags bool[], o oid, r real, p positive,
        ps positive[], ns numbers, c char(3), letter "char", blob bytea, blobs bytea[], j json, jb jsonb, d date, t time,
        tz timetz, ts timestamp, i interval, e "a.b".date, es "a.b".date[], composite pair, grid int[][], v int2vector,
        boxes box[], pt point, m money, x xml, net inet, bits bit(3), span int4range, words tsvector);
    INSERT INTO types VALUES (DEFAULT, DEFAULT, DEFAULT, DEFAULT, NULL, true, '{t,f}', 4000000000, 0.1, 1.5, '{2.5}',
        '{1,2}', 'a', 'b', '\x00ff', '{"\\x01"}', '{"a":  1}', '[1]', 'infinity', '24:00', '10:00+02', '2020-01-01 10:00',
        '1 mon -2 days', 'blind', '{double}', '(1,"a b")', '{{1,2},{3,4}}', '1 2', '{(1,1),(0,0);(2,2),(0,0)}', '(1,2)',
        12.5, '<a/>', '10.0.0.1', '101', '[1,5)', 'a b');
    INSERT INTO types DEFAULT VALUES;
    CREATE TABLE events (day date PRIMARY KEY, class int REFERENCES class) PARTITION BY RANGE (day);
    CREATE TABLE events_rest PARTITION OF events DEFAULT;
    INSERT INTO events VALUES ('2020-01-01', 1);
    CREATE VIEW "Types" AS SELECT id, made, flags, ps, j, e, pt, m, x FROM types;
    CREATE MATERIALIZED VIEW "a.b".totals AS SELECT count(*), sum(p) FROM types;
    CREATE TABLE U&"no\000Akey\\" (a int);
)sql";

}  // namespace

TEST_CASE("a scaffolded header compiles and copies every row, whatever the names and types are") {
    TestDatabase original{awkward_schema};
    TestDatabase copy{awkward_schema};
    empty_tables(copy);
    const std::string header = scaffolded(original);
    CHECK_CONTAINS(header, ".reference<Class2>(&UniqueOnly::b, &UniqueOnly::a)");
    CHECK_CONTAINS(header, "model.entity<Types2>(\"public.Types\")\n        .keyless()");
    const TemporaryFolder folder;
    folder.write("model.hpp", header);
    compile_and_run(folder,
                    "#include <sys/stat.h>\n#include <cassert>\n#include <cerrno>\n#include <cinttypes>\n"
                    "#include <csignal>\n#include <cstdio>\n#include \"model.hpp\"\n" +
                        copy_function(header) + "int main(int, char** urls) { copy(urls[1], urls[2]); }",
                    {original.url(), copy.url()});
    CHECK(check_same_data(original, copy) == 21);
}

TEST_CASE("scaffolded Chinook and Northwind are each copied whole by one business transaction" * needs_samples()) {
    const std::string chinook_script = read_file(samples() + "/chinook/1_chinook.sql");
    const std::string northwind_script = read_file(samples() + "/northwind/1_northwind.sql");
    TestDatabase chinook{chinook_script};
    TestDatabase chinook_copy{chinook_script};
    TestDatabase northwind{northwind_script};
    TestDatabase northwind_copy{northwind_script};
    empty_tables(chinook_copy);
    empty_tables(northwind_copy);

    const TemporaryFolder folder;
    const auto in_namespace = [&](const std::string& name, const std::string& header) {
        return "namespace " + name + " {\n#include \"" + folder.write(name + ".hpp", header) + "\"\n" +
               copy_function(header) + "}\n";
    };
    compile_and_run(folder,
                    "#include <holdfast/holdfast.hpp>\n" + in_namespace("chinook", scaffolded(chinook)) +
                        in_namespace("northwind", scaffolded(northwind)) +
                        "int main(int, char** u) { chinook::copy(u[1], u[2]); northwind::copy(u[3], u[4]); }",
                    {chinook.url(), chinook_copy.url(), northwind.url(), northwind_copy.url()});
    CHECK(check_same_data(chinook, chinook_copy) == 15'607);
    CHECK(check_same_data(northwind, northwind_copy) == 3'362);
}

TEST_CASE("scaffold prints a struct and a mapping for each table") {
    const TestDatabase db{R"(
        CREATE TABLE "Boats" ("BoatId" serial PRIMARY KEY, name text NOT NULL, added date NOT NULL DEFAULT now(),
                              tender int REFERENCES "Boats", mooring point))"};
    CHECK_CONTAINS(scaffolded(db), R"(
struct Boats {
    std::int32_t boat_id{};
    std::string name{};
    std::optional<holdfast::Date> added{};
    std::optional<std::int32_t> tender{};
    std::optional<std::string> mooring{};  // The text form of "point"
};

inline holdfast::Model make_model() {
    holdfast::Model model;
    model.entity<Boats>("public.Boats")
        .key(&Boats::boat_id, "BoatId")
        .column(&Boats::name, "name")
        .defaulted(&Boats::added, "added")
        .column(&Boats::tender, "tender")
        .column(&Boats::mooring, "mooring")
        .reference<Boats>(&Boats::tender);
    return model;
}
)");
}

TEST_CASE("scaffold says what it left out and why") {
    TestDatabase db{R"(
        CREATE TABLE log (line text);
        CREATE TABLE loose (a int UNIQUE, f real PRIMARY KEY);
        CREATE TABLE whole (id int PRIMARY KEY) PARTITION BY LIST (id);
        CREATE TABLE part PARTITION OF whole DEFAULT;
        CREATE TABLE base (id int PRIMARY KEY);
        CREATE TABLE heir (code int UNIQUE, other int REFERENCES heir (code), a int REFERENCES loose (a),
                           PRIMARY KEY (id), CHECK (id > 0)) INHERITS (base))"};
    const Database installer{db.url(), Model{}};
    const std::string header = scaffolded(db);
    CHECK_CONTAINS(header, R"(// Left out "public.log": it has no primary key)");
    CHECK_CONTAINS(header, R"(// Left out "public.loose": each unique key has a column that can be NULL)");
    CHECK_CONTAINS(header, R"(// Left out "public.part": it is a partition)");
    CHECK_CONTAINS(header, R"(// Left out "public.base": other tables inherit from it)");
    CHECK_CONTAINS(header, R"(// Left out "holdfast.locks": it is one of Holdfast's own tables)");
    CHECK_CONTAINS(header, R"("heir_other_fkey" is no reference, since it points to another key)");
    CHECK_CONTAINS(header, R"("heir_a_fkey" is no reference, since its target is not mapped)");
    CHECK_CONTAINS(header, "entity<Whole>");

    CHECK_CONTAINS(run_holdfast(db.url() + "&options=-crole%3Dpg_monitor", {"scaffold"}).output,
                   R"(// Left out "public.whole": this role may not read it)");
}

TEST_CASE("scaffold takes only the schema and tables that are asked for, and refuses unknown ones") {
    const TestDatabase db{R"(
        CREATE SCHEMA sales;
        CREATE TABLE a (id int PRIMARY KEY);
        CREATE TABLE b (id int PRIMARY KEY REFERENCES a);
        CREATE TABLE sales.c (id int PRIMARY KEY))"};
    const auto mapped = [&](std::vector<std::string> options) {
        const std::string header = scaffolded(db, std::move(options));
        std::string found;
        for (const std::string name : {"A", "B", "C"}) {
            found += contains(header, "entity<" + name + "Row>") ? name : "";
        }
        return found;
    };
    CHECK(mapped({}) == "ABC");
    CHECK(mapped({"--schema", "sales"}) == "C");
    CHECK(mapped({"--table", "b", "--table", "sales.c"}) == "BC");
    CHECK(mapped({"--schema", "public", "--table", "a"}) == "A");

    const Finished no_table = run_holdfast(db.url(), {"scaffold", "--schema", "sales", "--table", "a"});
    CHECK(no_table.exit_code == 1);
    CHECK(no_table.output.empty());
    CHECK_CONTAINS(no_table.errors, "Cannot scaffold a: there is no such table");
    CHECK_CONTAINS(run_holdfast(db.url(), {"scaffold", "--schema", "Sales"}).errors, "no such schema");
}

}  // namespace holdfast::testing
