#include "checker.hpp"

#include "model.hpp"
#include "records.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <set>

namespace stress {
namespace {

std::string label_of(const RowId& id) {
    return id.table + " " + std::to_string(id.key);
}

const Observation* first_untrue(const State& state, const Attempt& attempt) {
    const auto found = std::find_if(attempt.observations.begin(), attempt.observations.end(),
                                    [&](const Observation& seen) { return true_answer(state, seen) != seen.answer; });
    return found == attempt.observations.end() ? nullptr : &*found;
}

Finding::Kind kind_of_untrue(const Attempt& attempt, const Observation& seen) {
    if (seen.question != Question::row || seen.answer == describe(nullptr)) {
        return Finding::Kind::phantom;
    }
    const bool overwrites = std::any_of(attempt.effects.begin(), attempt.effects.end(), [&](const Effect& effect) {
        return effect.kind != Effect::Kind::adjust && effect.id == RowId{seen.table, seen.argument};
    });
    return overwrites ? Finding::Kind::lost_update : Finding::Kind::stale_read;
}

class Checker {
public:
    explicit Checker(const History& history) : history_{history} {
        for (const Attempt& attempt : history.attempts) {
            by_work_[attempt.work].push_back(&attempt);
        }
    }

    std::vector<Finding> findings() && {
        match_journal();
        find_losses();
        find_reservations();
        replay();
        check_locks();
        for (const std::vector<Finding>& more : {check_recorded(history_), check_deliveries(history_, commits_)}) {
            findings_.insert(findings_.end(), more.begin(), more.end());
        }
        return std::move(findings_);
    }

private:
    /// A read-only attempt, which must fit in after `first` to `last` commits.
    struct Reader {
        const Attempt* attempt;
        std::size_t first;
        std::size_t last;
    };

    void report(Finding::Kind kind, std::string text) { findings_.push_back({kind, std::move(text)}); }

    void match_journal() {
        std::map<std::string, const Attempt*> by_id;
        for (const Attempt& attempt : history_.attempts) {
            by_id[attempt.id] = &attempt;
        }
        for (const std::string& id : history_.journal) {
            const Attempt* attempt = by_id[id];
            if (attempt == nullptr) {
                report(Finding::Kind::refused_but_stored, id + " is stored, but no client sent it");
                continue;
            }
            if (!stored_work_.insert(attempt->work).second) {
                report(Finding::Kind::duplicated, id + " stored the work " + attempt->work + " once more");
            } else if (attempt->verdict != Verdict::confirmed && attempt->verdict != Verdict::unknown) {
                report(Finding::Kind::refused_but_stored, id + " is stored, but its client was told otherwise");
            }
            if (attempt->doom != Doom::none) {
                report(attempt->doom == Doom::lapsed_lease ? Finding::Kind::lapsed_lease : Finding::Kind::stale_draft,
                       id + " is stored, though it had to be refused");
            }
            commits_.push_back(attempt);
        }
    }

    void find_losses() {
        const std::set<const Attempt*> stored{commits_.begin(), commits_.end()};
        const auto may_have_abandoned = [](const Attempt* rival) {
            return rival->doom != Doom::newer_draft && rival->verdict != Verdict::confirmed &&
                   rival->verdict != Verdict::draft_missing;
        };
        for (const Attempt& attempt : history_.attempts) {
            const std::vector<const Attempt*>& rivals = by_work_[attempt.work];
            if (attempt.verdict == Verdict::confirmed && attempt.journaled && !stored.contains(&attempt)) {
                report(Finding::Kind::lost, attempt.id + " was confirmed, but is not stored");
            } else if (attempt.verdict == Verdict::already_committed && !stored_work_.contains(attempt.work)) {
                report(Finding::Kind::lost, attempt.id + " was told of an earlier commit, which is not stored");
            } else if (attempt.verdict == Verdict::draft_missing &&
                       std::none_of(rivals.begin(), rivals.end(), may_have_abandoned)) {
                report(Finding::Kind::lost, attempt.id + " did not find a draft that nobody had given up");
            }
        }
    }

    /// Each comes after all commits that were confirmed before it asked, and before all that were sent after its
    /// answer. The one that can come first is at the back.
    std::vector<Reader> readers() const {
        constexpr Time never = std::numeric_limits<Time>::max();
        std::vector<Time> latest_sent;  // among the commits up to each
        for (const Attempt* commit : commits_) {
            latest_sent.push_back(std::max(commit->sent, latest_sent.empty() ? 0 : latest_sent.back()));
        }
        std::vector<Time> earliest_confirmed(commits_.size() + 1, never);  // among the commits from each on
        for (std::size_t index = commits_.size(); index-- > 0;) {
            const Time confirmed = commits_[index]->verdict == Verdict::confirmed ? commits_[index]->answered : never;
            earliest_confirmed[index] = std::min(confirmed, earliest_confirmed[index + 1]);
        }
        const auto count_before = [](const std::vector<Time>& times, Time time) {
            return static_cast<std::size_t>(std::lower_bound(times.begin(), times.end(), time) - times.begin());
        };
        std::vector<Reader> readers;
        for (const Attempt& attempt : history_.attempts) {
            if (!attempt.journaled && attempt.verdict == Verdict::confirmed) {
                readers.push_back({&attempt, count_before(earliest_confirmed, attempt.sent),
                                   count_before(latest_sent, attempt.answered + 1)});
            }
        }
        std::sort(readers.begin(), readers.end(), [](const Reader& a, const Reader& b) { return a.first > b.first; });
        return readers;
    }

    void replay() {
        State state = history_.initial;
        std::vector<Reader> coming = readers();
        std::vector<Reader> unplaced;
        for (std::size_t done = 0; done <= commits_.size(); ++done) {
            for (; !coming.empty() && coming.back().first == done; coming.pop_back()) {
                unplaced.push_back(coming.back());
            }
            std::erase_if(unplaced, [&](const Reader& reader) {
                const bool fits = first_untrue(state, *reader.attempt) == nullptr;
                if (!fits && done >= reader.last) {
                    report(Finding::Kind::inconsistent_read, reader.attempt->id + " saw no one state of the data");
                }
                return fits || done >= reader.last;
            });
            if (done < commits_.size()) {
                run_alone(state, *commits_[done]);
            }
        }
        compare_with_final(state);
    }

    void run_alone(State& state, const Attempt& attempt) {
        if (const Observation* seen = first_untrue(state, attempt)) {
            report(kind_of_untrue(attempt, *seen), attempt.id + " saw " + seen->answer + " for " +
                                                       label_of({seen->table, seen->argument}) +
                                                       ", but at its commit that was " + true_answer(state, *seen));
        }
        for (const Effect& effect : attempt.effects) {
            if (!apply_effect(state, effect)) {
                idle_.insert(&effect);
            }
            if (effect.kind == Effect::Kind::adjust && state[effect.id].amount < 0) {
                report(Finding::Kind::broken_bound, attempt.id + " left " + label_of(effect.id) + " below zero");
            } else if (effect.kind == Effect::Kind::adjust && effect.row.amount < 0 &&
                       state[effect.id].amount < reserved_throughout(attempt, effect.id)) {
                report(Finding::Kind::oversold, attempt.id + " took what was reserved of " + label_of(effect.id));
            }
        }
    }

    void compare_with_final(const State& state) {
        State either = state;
        either.insert(history_.final.begin(), history_.final.end());
        for (const auto& entry : either) {
            const std::string expected = describe(find_row(state, entry.first));
            const std::string found = describe(find_row(history_.final, entry.first));
            if (expected != found) {
                report(Finding::Kind::wrong_state, label_of(entry.first) + " is " + found + ", not " + expected);
            } else if (const int version = history_.final.at(entry.first).version; version != entry.second.version) {
                report(Finding::Kind::wrong_version, label_of(entry.first) + " is at " + std::to_string(version) +
                                                         ", not " + std::to_string(entry.second.version));
            }
        }
    }

    /// A write counts as a claim that lasts from its sending to its confirmation, of which one instant must be free.
    struct Claim {
        const Attempt* attempt;
        Time from;
        Time until;
        const Hold* hold;  ///< Null for a write.
    };

    Time end_of_holds(const Attempt& attempt) {
        Time ended = attempt.sent;
        for (const Attempt* rival : by_work_[attempt.work]) {
            ended = rival->doom == Doom::newer_draft ? ended : std::min(ended, rival->sent);
        }
        return ended;
    }

    void find_reservations() {
        for (const Attempt& attempt : history_.attempts) {
            for (const Hold& hold : attempt.holds) {
                if (hold.reserved != 0) {
                    const Time until = std::min(hold.until, end_of_holds(attempt));
                    reservations_[hold.id].emplace(until, Claim{&attempt, hold.from, until, &hold});
                    longest_reservation_ = std::max(longest_reservation_, until - hold.from);
                }
            }
        }
    }

    /// What other work was sure to have reserved from the sending of this commit to its confirmation.
    int reserved_throughout(const Attempt& commit, const RowId& id) {
        const std::multimap<Time, Claim>& by_end = reservations_[id];
        std::set<std::string> counted{commit.work};
        int sum = 0;
        for (auto one = by_end.upper_bound(commit.answered);
             commit.verdict == Verdict::confirmed && one != by_end.end() &&
             one->first - longest_reservation_ < commit.sent;
             ++one) {
            const Claim& claim = one->second;
            sum += claim.from < commit.sent && counted.insert(claim.attempt->work).second ? claim.hold->reserved : 0;
        }
        return sum;
    }

    std::map<RowId, std::vector<Claim>> claims() {
        std::map<RowId, std::vector<Claim>> claims;
        for (const Attempt& attempt : history_.attempts) {
            const Time ended = end_of_holds(attempt);
            for (const Hold& hold : attempt.holds) {
                if (hold.reserved == 0 && hold.from < std::min(hold.until, ended)) {
                    claims[hold.id].push_back({&attempt, hold.from, std::min(hold.until, ended), &hold});
                }
            }
            for (const Effect& effect : attempt.effects) {
                if (attempt.verdict == Verdict::confirmed && effect.kind != Effect::Kind::adjust &&
                    !idle_.contains(&effect)) {
                    claims[effect.id].push_back({&attempt, attempt.sent, attempt.answered, nullptr});
                    for (const RowId& lock : effect.under) {
                        claims[lock].push_back(claims[effect.id].back());
                    }
                }
            }
        }
        return claims;
    }

    void check_locks() {
        for (auto& [id, on_row] : claims()) {
            std::sort(on_row.begin(), on_row.end(), [](const Claim& a, const Claim& b) { return a.from < b.from; });
            std::vector<const Claim*> held;
            for (const Claim& claim : on_row) {
                std::erase_if(held, [&](const Claim* earlier) { return earlier->until <= claim.from; });
                const auto broken = std::ranges::find_if(held, [&](const Claim* earlier) {
                    return earlier->attempt->work != claim.attempt->work &&
                           (claim.hold != nullptr ? !claim.hold->shared || !earlier->hold->shared
                                                  : claim.until < earlier->until);
                });
                if (broken != held.end()) {
                    report(Finding::Kind::broken_lock,
                           claim.attempt->id + (claim.hold != nullptr ? " locked " : " wrote ") + label_of(id) +
                               " under the lock of " + (*broken)->attempt->id);
                }
                if (claim.hold != nullptr) {
                    held.push_back(&claim);
                }
            }
        }
    }

    const History& history_;
    std::map<std::string, std::vector<const Attempt*>> by_work_;
    std::vector<const Attempt*> commits_;
    std::set<std::string> stored_work_;
    std::set<const Effect*> idle_;                              ///< Merges that left nothing to write.
    std::map<RowId, std::multimap<Time, Claim>> reservations_;  ///< By their ends.
    Time longest_reservation_ = 0;
    std::vector<Finding> findings_;
};

}  // namespace

std::string name_of(Finding::Kind kind) {
    constexpr std::array names{"lost",        "duplicated",    "refused but stored", "lost update",
                               "stale read",  "phantom",       "inconsistent read",  "broken bound",
                               "broken lock", "wrong state",   "wrong version",      "lapsed lease",
                               "stale draft", "wrong history", "wrong messages",     "oversold"};
    return names.at(static_cast<std::size_t>(kind));
}

std::vector<Finding> check(const History& history) {
    return Checker{history}.findings();
}

}  // namespace stress
