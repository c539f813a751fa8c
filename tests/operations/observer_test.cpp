#include "boats.hpp"

#include <holdfast/testing/test.hpp>

#include <map>

namespace holdfast::testing {
namespace {

/// All that an observer hears of one conflict and one wait for a lock.
struct Heard {
    std::map<Event::Kind, std::string> text;
    std::map<Event::Kind, std::chrono::nanoseconds> longest;
    std::map<Event::Kind, std::size_t> highest_count;
    std::string parameters;

    explicit Heard(bool with_parameters) {
        const TestDatabase server{boats_script};
        const Database db{server.url(),
                          boats_model(),
                          {.pool = {.observer = {[this](const Event& event) { note(event); }, with_parameters}}}};
        auto late = db.begin("bob");
        late.edit<Boat>(1).name = "secret of bob";
        rename_boat(db, 1, "secret of ann");
        CHECK_THROWS_AS(late.commit(), Conflict);

        late.lock<Boat>(2);
        const BorrowedConnection held = db.pool().borrow();
        auto waiter = db.begin("cy");
        CHECK_THROWS_AS(waiter.lock<Boat>(2, {.wait = std::chrono::milliseconds{200}}), LockDenied);
    }

    void note(const Event& event) {
        text[event.kind] += event.text;
        longest[event.kind] = std::max(longest[event.kind], event.duration);
        highest_count[event.kind] = std::max(highest_count[event.kind], event.count);
        for (const Value& value : event.parameters) {
            parameters += value.value_or("");
        }
    }
};

TEST_CASE("one observer hears of statements, timings, conflicts, lock waits and pool use, but of no values") {
    using Kind = Event::Kind;
    Heard heard{false};
    CHECK_CONTAINS(heard.text[Kind::statement], R"(UPDATE "public"."boats")");
    CHECK(heard.longest[Kind::round_trip].count() > 0);
    CHECK(heard.highest_count[Kind::round_trip] > 3);
    CHECK_CONTAINS(heard.text[Kind::conflict], "boats");
    CHECK(heard.highest_count[Kind::conflict] == 1);
    CHECK(heard.text[Kind::lock_wait] == "public.boats/2");
    CHECK(heard.longest[Kind::lock_wait] >= std::chrono::milliseconds{200});
    CHECK(heard.highest_count[Kind::borrow] == 2);

    CHECK(heard.parameters == "");
    for (const auto& [kind, text] : heard.text) {
        CHECK_FALSE(contains(text, "secret"));
    }
}

TEST_CASE("an observer that asks for values gets them") {
    CHECK_CONTAINS(Heard{true}.parameters, "secret of ann");
}

}  // namespace
}  // namespace holdfast::testing
