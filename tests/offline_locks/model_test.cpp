#include "lock_table.hpp"

#include <algorithm>
#include <map>
#include <random>
#include <set>

namespace holdfast::testing {
namespace {

/// Random calls, made both on a manager and on a map that says what they should do.
class ModelRun {
public:
    ModelRun(LockTable& table, unsigned seed) : table_{table}, random_{seed} {}

    void step() {
        const auto choice = random_() % 10;
        if (choice < 4 || grants_.empty()) {
            acquire();
        } else {
            // Mostly a recent grant, and sometimes one that ended long ago.
            const Lock lock = grants_[grants_.size() - 1 - random_() % std::min<std::size_t>(grants_.size(), 6)];
            if (choice < 6) {
                renew(lock);
            } else if (choice == 6) {
                table_.lapse(lock);
                end(lock);
            } else if (choice == 7) {
                break_all_on(lock.resource);
            } else {
                REQUIRE(table_.manager.release(lock) == end(lock));
            }
        }
        Lines expected;
        for (const auto& entry : live_) {
            expected.push_back(line(entry.second));
        }
        REQUIRE(lines(table_.manager.locks()) == expected);
    }

    const std::set<std::string>& outcomes() const { return outcomes_; }

private:
    using Key = std::pair<std::string, std::string>;

    static Key key(const Lock& lock) { return {lock.resource, lock.owner}; }

    static std::string line(const Lock& lock) {
        return lock.resource + lock.owner + (lock.mode == LockMode::shared ? " shared " : " exclusive ") +
               std::to_string(lock.token);
    }

    static Lines lines(const std::vector<Lock>& locks) {
        std::set<std::string> sorted;
        for (const Lock& lock : locks) {
            sorted.insert(line(lock));
        }
        return {sorted.begin(), sorted.end()};
    }

    bool is_live(const Lock& lock) const {
        return live_.contains(key(lock)) && live_.at(key(lock)).token == lock.token;
    }
    bool end(const Lock& lock) { return is_live(lock) && live_.erase(key(lock)) == 1; }

    void acquire() {
        const std::string owner = std::to_string(random_() % 3);
        std::vector<LockRequest> requests;
        std::map<std::string, LockMode> wanted;
        for (auto count = 1 + random_() % 2; count > 0; --count) {
            const LockRequest request{Lines{"a", "b", "c"}[random_() % 3],
                                      random_() % 2 == 0 ? LockMode::shared : LockMode::exclusive};
            requests.push_back(request);
            wanted[request.resource] = std::max(wanted[request.resource], request.mode);
        }
        std::vector<Lock> in_the_way;
        for (const auto& [held_key, lock] : live_) {
            if (lock.owner != owner && wanted.contains(lock.resource) &&
                std::max(lock.mode, wanted[lock.resource]) == LockMode::exclusive) {
                in_the_way.push_back(lock);
            }
        }
        const auto call = [&] { return table_.manager.acquire_all({owner, "user"}, requests); };
        if (!in_the_way.empty()) {
            outcomes_.insert("denied");
            REQUIRE(lines(thrown<LockDenied>(call).holders()) == lines(in_the_way));
            return;
        }
        const std::vector<Lock> granted = call();
        REQUIRE(granted.size() == wanted.size());
        for (const Lock& lock : granted) {
            accept(lock, wanted.at(lock.resource));
        }
    }

    void accept(const Lock& lock, LockMode wanted) {
        const auto own = live_.find(key(lock));
        if (own != live_.end() && own->second.mode >= wanted) {
            outcomes_.insert("taken again");
            REQUIRE(line(lock) == line(own->second));
            return;
        }
        outcomes_.insert(own == live_.end() ? "granted" : "upgraded");
        REQUIRE(lock.mode == wanted);
        REQUIRE(lock.token > last_token_[lock.resource]);
        last_token_[lock.resource] = lock.token;
        live_[key(lock)] = lock;
        broken_.erase(key(lock));
        grants_.push_back(lock);
    }

    void renew(const Lock& lock) {
        if (is_live(lock)) {
            outcomes_.insert("renewed");
            REQUIRE(table_.manager.renew(lock).expires_at > lock.expires_at);
            return;
        }
        const bool broken = broken_.contains(key(lock));
        outcomes_.insert(broken ? "broken" : "lost");
        REQUIRE(thrown<LockLost>([&] { table_.manager.renew(lock); }).lost().at(0).broken_by.has_value() == broken);
    }

    void break_all_on(const std::string& resource) {
        std::vector<Lock> victims;
        for (const Lock& lock : grants_) {
            if (lock.resource == resource && end(lock)) {
                victims.push_back(lock);
                broken_.insert(key(lock));
            }
        }
        REQUIRE(lines(table_.manager.break_locks({.resource = resource}, "olga")) == lines(victims));
    }

    LockTable& table_;
    std::mt19937 random_;
    std::map<Key, Lock> live_;
    std::set<Key> broken_;
    std::map<std::string, std::int64_t> last_token_;
    std::vector<Lock> grants_;
    std::set<std::string> outcomes_;
};

}  // namespace

TEST_CASE_FIXTURE(LockTable, "random sequences of calls do what a simple model does") {
    for (unsigned seed = 1; seed <= 4; ++seed) {
        db.run("TRUNCATE holdfast.locks, holdfast.lock_breaks");
        ModelRun run{*this, seed};
        for (int step = 0; step < 400; ++step) {
            CAPTURE(seed);
            CAPTURE(step);
            run.step();
        }
        CHECK(Lines{run.outcomes().begin(), run.outcomes().end()} ==
              Lines{"broken", "denied", "granted", "lost", "renewed", "taken again", "upgraded"});
    }
}

}  // namespace holdfast::testing
