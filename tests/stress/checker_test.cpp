#include "checker/checker.hpp"

#include "checker/model.hpp"

#include <holdfast/testing/test.hpp>

#include <sstream>

namespace stress {
namespace {

Observation saw(int key, const std::string& answer) {
    return {Question::row, "t", key, answer};
}

Effect put(int key, int amount) {
    return {Effect::Kind::put, {"t", key}, {.amount = amount}};
}

Effect adjust(int key, int difference) {
    return {Effect::Kind::adjust, {"t", key}, {.amount = difference}};
}

/// Two rows of 10. The nth attempt is sent at 100 n, and answered 10 later.
struct Story {
    History history{.initial = {{{"t", 1}, {.amount = 10}}, {{"t", 2}, {.amount = 10, .parts = {{1, 3}, {2, 4}}}}}};

    Story() {
        history.final = history.initial;
        history.attempts.reserve(10);
    }

    Attempt& tries(std::vector<Observation> observations, std::vector<Effect> effects, Verdict verdict) {
        const std::string id = std::to_string(history.attempts.size() + 1);
        const Time sent = 100 * static_cast<Time>(history.attempts.size() + 1);
        const bool journaled = !effects.empty();
        history.attempts.push_back(
            {id, id, 1, journaled, std::move(observations), std::move(effects), {}, sent, sent + 10, verdict});
        return history.attempts.back();
    }

    Attempt& stores(Attempt& attempt) {
        history.journal.push_back(attempt.id);
        for (const Effect& effect : attempt.effects) {
            apply_effect(history.final, effect);
        }
        return attempt;
    }

    Attempt& commits(std::vector<Observation> observations, std::vector<Effect> effects) {
        return stores(tries(std::move(observations), std::move(effects), Verdict::confirmed));
    }

    Attempt& reads(std::vector<Observation> observations) {
        return tries(std::move(observations), {}, Verdict::confirmed);
    }

    std::string findings() const {
        std::string names;
        for (const Finding& finding : check(history)) {
            names += (names.empty() ? "" : ", ") + name_of(finding.kind);
        }
        return names;
    }
};

TEST_CASE_FIXTURE(Story, "a serial history has no findings") {
    commits({saw(1, "0,10"), saw(3, "missing")}, {put(1, 11), put(3, 5)});
    tries({saw(1, "0,10")}, {put(1, 12)}, Verdict::conflict);
    reads({{Question::keys, "t", 0, "[1,2,3]"},
           {Question::keys, "t", 1, "[]"},
           {Question::keys_with_part, "t", 4, "[2]"},
           {Question::largest, "t", 0, "[1]"},
           {Question::count, "t", 0, "3"},
           {Question::sum, "t", 0, "26"},
           {Question::sum_of_parts, "t", 0, "7"}});
    commits({saw(2, "0,10,1:3,2:4")}, {{Effect::Kind::erase, {"t", 2}}, adjust(1, -11)});
    history.final = {{{"t", 1}, {.amount = 0}}, {{"t", 3}, {.amount = 5}}};
    CHECK(findings() == "");
}

TEST_CASE_FIXTURE(Story, "a commit with no answer may be stored or not") {
    tries({}, {put(1, 11)}, Verdict::unknown);
    stores(tries({saw(1, "0,10")}, {put(1, 12)}, Verdict::unknown));
    CHECK(findings() == "");
}

TEST_CASE_FIXTURE(Story, "a lost update is found") {
    commits({saw(1, "0,10")}, {put(1, 11)});
    commits({saw(1, "0,10")}, {put(1, 12)});
    CHECK(findings() == "lost update");
}

TEST_CASE_FIXTURE(Story, "write skew is found") {
    commits({saw(2, "0,10,1:3,2:4")}, {put(1, 0)});
    commits({saw(1, "0,10")}, {put(2, 0)});
    CHECK(findings() == "stale read");
}

TEST_CASE_FIXTURE(Story, "a read of refused work is found") {
    tries({}, {put(1, 11)}, Verdict::refused);
    commits({saw(1, "0,11")}, {put(2, 0)});
    CHECK(findings() == "stale read");
}

TEST_CASE("a phantom is found under every kind of question") {
    for (const Observation& before : {saw(3, "missing"),
                                      {Question::keys, "t", 0, "[1,2]"},
                                      {Question::keys_with_part, "t", 4, "[2]"},
                                      {Question::largest, "t", 0, "[1]"},
                                      {Question::count, "t", 0, "2"},
                                      {Question::sum, "t", 0, "20"},
                                      {Question::sum_of_parts, "t", 0, "7"}}) {
        Story story;
        story.commits({before}, {{Effect::Kind::put, {"t", 3}, {.amount = 50, .parts = {{1, 4}}}}});
        CHECK(story.findings() == "");
        story.commits({before}, {put(4, 1)});
        CHECK(story.findings() == "phantom");
    }
}

TEST_CASE_FIXTURE(Story, "a reader must fit one instant of its own commit") {
    commits({}, {put(1, 5), put(2, 15)});
    SUBCASE("half of a commit") {
        reads({saw(1, "0,10"), saw(2, "0,15")}).sent = 0;
        CHECK(findings() == "inconsistent read");
    }
    SUBCASE("the state before a commit that overlaps it") {
        reads({saw(1, "0,10")}).sent = 105;
        CHECK(findings() == "");
    }
    SUBCASE("the state before a commit that was confirmed") {
        reads({saw(1, "0,10")});
        CHECK(findings() == "inconsistent read");
    }
    SUBCASE("the state after a commit that was not yet sent") {
        reads({saw(1, "0,6")});
        commits({}, {put(1, 6)});
        CHECK(findings() == "inconsistent read");
    }
}

TEST_CASE_FIXTURE(Story, "a loss is found") {
    SUBCASE("of a confirmed commit") {
        tries({}, {put(1, 11)}, Verdict::confirmed);
    }
    SUBCASE("of a commit that a second click was told of") {
        tries({}, {put(1, 11)}, Verdict::already_committed);
    }
    SUBCASE("of a draft") {
        tries({}, {}, Verdict::draft_missing);
    }
    CHECK(findings() == "lost");
}

TEST_CASE_FIXTURE(Story, "a draft that another tab gave up is not lost") {
    tries({}, {put(1, 11)}, Verdict::conflict);
    tries({}, {}, Verdict::draft_missing).work = "1";
    CHECK(findings() == "");
}

TEST_CASE_FIXTURE(Story, "a duplicate is found") {
    Attempt& first = commits({}, {adjust(1, 1)});
    SUBCASE("of one attempt") {
        stores(first);
    }
    SUBCASE("of one piece of work") {
        commits({}, {adjust(1, 1)}).work = first.work;
    }
    CHECK(findings() == "duplicated");
}

TEST_CASE_FIXTURE(Story, "a stored commit that was refused or never sent is found") {
    stores(tries({}, {put(1, 11)}, Verdict::conflict));
    history.journal.emplace_back("stranger");
    CHECK(findings() == "refused but stored, refused but stored");
}

TEST_CASE_FIXTURE(Story, "half a commit is found, and so is a row that nobody wrote") {
    commits({}, {put(1, 11), put(3, 1)});
    history.final.erase({"t", 3});
    history.final[{"t", 4}] = {};
    CHECK(findings() == "wrong state, wrong state");
}

TEST_CASE_FIXTURE(Story, "a counter below its bound is found") {
    commits({}, {adjust(1, -6)});
    commits({}, {adjust(1, -6)});
    CHECK(findings() == "broken bound");
}

TEST_CASE_FIXTURE(Story, "an exclusive lock keeps out writers and lockers while it lasts") {
    Attempt& other = commits({}, {put(1, 11)});
    Attempt& holder = tries({}, {}, Verdict::refused);
    SUBCASE("a write under it") {
        holder.holds = {{{"t", 1}, 50, 1000}};
        CHECK(findings() == "broken lock");
    }
    SUBCASE("a write that may have come after the lease") {
        holder.holds = {{{"t", 1}, 50, 105}};
        CHECK(findings() == "");
    }
    SUBCASE("a second holder") {
        holder.holds = {{{"t", 2}, 50, 1000}};
        other.holds = {{{"t", 2}, 40, 1000}};
        CHECK(findings() == "broken lock");
    }
    SUBCASE("a holder after the first has sent its commit") {
        holder.holds = {{{"t", 2}, 105, 1000}};
        other.holds = {{{"t", 2}, 40, 1000}};
        CHECK(findings() == "");
    }
}

TEST_CASE_FIXTURE(Story, "a shared lock admits only other readers, and an owner's lock covers what is under it") {
    Attempt& other = commits({}, {put(1, 11)});
    tries({}, {}, Verdict::refused).holds = {{{"t", 2}, 50, 1000, true}};
    other.holds = {{{"t", 2}, 40, 1000, true}};
    CHECK(findings() == "");
    SUBCASE("an exclusive holder") {
        other.holds[0].shared = false;
    }
    SUBCASE("a writer") {
        other.effects[0].under = {{"t", 2}};
    }
    CHECK(findings() == "broken lock");
}

TEST_CASE_FIXTURE(Story, "a commit that had to be refused is found") {
    commits({}, {put(1, 11)}).doom = Doom::lapsed_lease;
    commits({}, {put(1, 12)}).doom = Doom::newer_draft;
    CHECK(findings() == "lapsed lease, stale draft");
}

TEST_CASE_FIXTURE(Story, "a version that did not move is found") {
    history.initial[{"t", 1}].version = 1;
    commits({}, {put(1, 11)});
    history.final[{"t", 1}].version = 2;
    CHECK(findings() == "");
    history.final[{"t", 1}].version = 1;
    CHECK(findings() == "wrong version");
}

TEST_CASE("a merge takes what one side changed, and the chosen side of a clash; numbers have no gaps") {
    const Row base{0, 10, {{1, 3}, {2, 4}}};
    for (const bool mine : {true, false}) {
        State state{{{"t", 1}, {1, 12, {{2, 4}, {3, 5}}}}};
        apply_effect(state,
                     {mine ? Effect::Kind::keep_mine : Effect::Kind::take_theirs, {"t", 1}, {0, 11, {{1, 9}}}, base});
        CHECK(describe(find_row(state, {"t", 1})) == (mine ? "1,11,1:9,3:5" : "1,12,3:5"));
        apply_effect(state, {Effect::Kind::number, {"t", 7}});
        CHECK(state.at({"t", 7}).kind == 2);
    }
}

TEST_CASE_FIXTURE(Story, "the recorded changes must lead from the first rows to the final ones") {
    commits({}, {put(1, 11)});
    history.recorded_tables = {"t"};
    CHECK(findings() == "wrong history");
    history.recorded = {{"1", {"t", 1}, "0,10", "0,11"}};
    CHECK(findings() == "");
    history.recorded[0].before = "0,9";
    CHECK(findings() == "wrong history");
    history.recorded = {{"2", {"t", 1}, "0,10", "0,11"}};
    CHECK(findings() == "wrong history");
}

TEST_CASE_FIXTURE(Story, "each commit's message must arrive, in order, and no other") {
    commits({}, {put(1, 11)}).message = 1;
    commits({}, {put(1, 12)}).message = 1;
    history.deliveries = {{5, 1, 1, "1"}};
    CHECK(findings() == "wrong messages");
    history.deliveries = {{6, 1, 1, "2"}, {5, 1, 1, "1"}, {7, 1, 1, "1"}};
    CHECK(findings() == "");
    history.deliveries[0].at = 4;
    CHECK(findings() == "wrong messages");
    history.deliveries = {{5, 1, 1, "1"}, {6, 1, 1, "2"}, {7, 1, 1, "3"}};
    CHECK(findings() == "wrong messages");
}

TEST_CASE_FIXTURE(Story, "a commit must leave what was reserved throughout it") {
    commits({}, {adjust(1, -7)});
    Hold& reservation = tries({}, {}, Verdict::refused).holds.emplace_back(Hold{{"t", 1}, 50, 150, false, 3});
    CHECK(findings() == "");
    reservation.reserved = 4;
    CHECK(findings() == "oversold");
    reservation.until = 105;
    CHECK(findings() == "");
}

TEST_CASE_FIXTURE(Story, "a log gives back its attempts, less a line that a kill cut short") {
    Attempt& attempt = commits({saw(1, "0,10")}, {{Effect::Kind::put, {"t", 1}, {2, -3, {{4, 5}}}}});
    attempt.holds = {{{"t", 1}, 6, 7}};
    std::istringstream log{intent_line(attempt) + verdict_line(attempt) + intent_line(attempt) + "V 1"};
    const std::vector<Attempt> read = read_log(log);
    REQUIRE(read.size() == 2);
    CHECK(intent_line(read[0]) == "I 1 1 1 1 100 1 0 t 1 0,10 1 0 t 1 2 -3 1 4 5 0 0 0 0 0 1 t 1 6 7 0 0 0 0 0 \n");
    CHECK(read[0].answered == 110);
    CHECK(read[0].verdict == Verdict::confirmed);
    CHECK(read[1].verdict == Verdict::unknown);

    std::istringstream damaged{"I 1 1\n"};
    CHECK_THROWS_AS(read_log(damaged), std::runtime_error);
}

}  // namespace
}  // namespace stress
