#include "yard.hpp"

#include <future>

namespace holdfast::testing::unlockable {

const std::string only_boat_two =
    "ALTER TABLE boats ENABLE ROW LEVEL SECURITY; CREATE POLICY s ON boats FOR SELECT USING (true);"
    "CREATE POLICY d ON boats FOR DELETE USING (true); CREATE POLICY u ON boats FOR UPDATE USING (id = 2);";

/// The clerk may read and remove boat 1, but not update it.
Yard restricted(const Model& model) {
    bool by_policy = false;
    SUBCASE("by a policy") {
        by_policy = true;
    }
    SUBCASE("for lack of a privilege") {}
    return {boats_table + trips_table + (by_policy ? only_boat_two : ""), model,
            by_policy ? "" : "REVOKE UPDATE ON boats FROM clerk"};
}

Work book(int trip) {
    return [trip](BusinessTransaction& tx) { tx.add(Trip{trip, tx.read<Boat>(1).name, 1}); };
}

TEST_CASE("a row that the role may read but not lock is still checked and held") {
    Yard yard = restricted(boats_and_trips());
    yard.store(book(7));
    CHECK(yard.trips_to_store(book(8)) == 1);

    auto late = yard.as_clerk(book(9));
    SystemTransaction open{yard.db.pool()};
    auto owner = yard.db.begin("bo", {.within = &open});
    owner.edit<Boat>(1).name = "c";
    owner.commit();
    auto committing = std::async(std::launch::async, [&] { late.commit(); });
    yard.raw.wait_for_blocked();
    open.commit();
    CHECK_THROWS_AS(committing.get(), Conflict);
}

TEST_CASE("a forbidden edit names its cause, and a removal that is allowed goes through") {
    Yard yard = restricted(boats_and_trips());
    const std::string message = yard.refusal<DatabaseError>(rename_boat(1, "c")).what();
    CHECK((contains(message, "row security policy") || contains(message, "permission denied")));
    yard.store(remove_boat(1));
    CHECK(yard.raw.rows("SELECT id FROM boats") == Texts{"2"});
}

TEST_CASE("a policy that lets its rows be locked closes no gate, even after a conflict") {
    Yard yard{boats_table + trips_table + only_boat_two, boats_and_trips()};
    const Work read_two = [](BusinessTransaction& tx) { tx.add(Trip{7, tx.read<Boat>(2).name}); };
    auto stale = yard.as_clerk(read_two);
    yard.store(rename_boat(2, "c"));
    CHECK_THROWS_AS(stale.commit(), Conflict);

    SystemTransaction open{yard.db.pool()};
    auto tx = yard.db.begin("ann", {.settings = {{"role", "clerk"}}, .within = &open});
    read_two(tx);
    tx.commit();
    CHECK(yard.raw.rows("SELECT FROM pg_locks WHERE objid = 'boats'::regclass AND mode = 'ExclusiveLock'").empty());
}

TEST_CASE("an offline lock on such a row waits out a commit under way, and then keeps writers off") {
    Yard yard = restricted(boats_and_trips());
    SystemTransaction open{yard.db.pool()};
    auto owner = yard.db.begin("bo", {.within = &open});
    owner.edit<Boat>(1).name = "c";
    owner.commit();
    auto locking = std::async(std::launch::async,
                              [&] { return yard.as_clerk([](BusinessTransaction& tx) { tx.lock<Boat>(1); }); });
    yard.raw.wait_for_blocked();
    open.commit();
    auto holder = locking.get();
    CHECK(holder.read<Boat>(1).name == "c");
    CHECK_THROWS_AS(yard.db.retry("bo", rename_boat(1, "d")), LockDenied);
    CHECK_THROWS_AS(holder.lock<Boat>(5), NotFound);
}

TEST_CASE("a write under the lock of such a row keeps that lock from being taken until it is stored") {
    Model model;
    map_thing<Boat>(model, "boats");
    map_thing<Trip>(model, "trips").locked_by<Boat>(&Trip::other);
    Yard yard = restricted(model);
    SystemTransaction open{yard.db.pool()};
    auto writer = yard.db.begin("ann", {.settings = {{"role", "clerk"}}, .within = &open});
    writer.add(Trip{7, "", 1});
    writer.commit();
    auto taker = yard.db.begin("bo");
    auto locking = std::async(std::launch::async, [&] { taker.lock<Boat>(1); });
    yard.raw.wait_for_blocked();
    open.commit();
    locking.get();
    yard.refusal<LockDenied>(book(8));
}

}  // namespace holdfast::testing::unlockable
