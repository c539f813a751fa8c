#include "site.hpp"

namespace holdfast::testing {

Route each_route() {
    Route route = Route::direct;
    SUBCASE("committed at once") {
        route = Route::direct;
    }
    SUBCASE("through a draft") {
        route = Route::draft;
    }
    return route;
}

TestDatabase& reset_database(const std::string& script) {
    static TestDatabase database{"SET TimeZone = UTC; SET client_min_messages = warning"};
    std::string reset;
    for (const std::string& schema :
         database.rows("SELECT nspname FROM pg_namespace WHERE nspname !~ '^(pg_|information_schema$|holdfast$)'")) {
        reset += "DROP SCHEMA " + quote_identifier(schema) + " CASCADE;";
    }
    for (const char* setting : {"DateStyle = 'SQL, DMY'", "TimeZone = 'Asia/Kolkata'", "extra_float_digits = 0",
                                "IntervalStyle = sql_standard", "bytea_output = escape"}) {
        reset += "ALTER DATABASE " + quote_identifier(database.name()) + " SET " + setting + ';';
    }
    database.run(reset + "CREATE SCHEMA public;" + script);
    return database;
}

Site::Site(const std::string& script, const Model& model, Route route)
    : raw{reset_database(script)}, db{raw.url(), model}, route_{route} {}

BusinessTransaction Site::stage(const Work& work) const {
    BusinessTransaction tx = db.begin("ann");
    work(tx);
    if (route_ == Route::draft) {
        return db.resume(tx.suspend(), "ann");
    }
    return tx;
}

BusinessTransaction Site::store(const Work& work) const {
    BusinessTransaction tx = stage(work);
    tx.commit();
    return tx;
}

}  // namespace holdfast::testing
