#pragma once

#include <compare>
#include <cstdint>
#include <istream>
#include <map>
#include <string>
#include <vector>

namespace stress {

/// Microseconds on the machine's monotonic clock, which all its processes share.
using Time = std::int64_t;

struct RowId {
    std::string table{};
    std::int64_t key = 0;

    friend auto operator<=>(const RowId&, const RowId&) = default;
};

/// An aggregate. A counter is a row of its own, of which only the amount is used.
struct Row {
    int kind = 0;
    std::int64_t amount = 0;
    std::map<int, int> parts{};  ///< The quantity of each child.
    int version = 0;             ///< 0 if its table has none. Clients never see it.

    friend bool operator==(const Row&, const Row&) = default;
};

using State = std::map<RowId, Row>;

/// What a client can ask about a table. The argument is a kind, unless stated.
enum class Question {
    row,             ///< The row whose key is the argument.
    keys,            ///< In rising order.
    keys_with_part,  ///< Of the rows that have a child whose quantity is the argument.
    largest,         ///< The key of the row with the largest amount; the lowest key wins a tie.
    count,
    sum,
    sum_of_parts,
};

struct Observation {
    Question question = Question::row;
    std::string table{};
    std::int64_t argument = 0;
    std::string answer{};  ///< A number, or what one of the `describe` functions gives.
};

std::string describe(const Row* row);
std::string describe(const std::vector<std::int64_t>& keys);

struct Effect {
    enum class Kind {
        put,
        erase,
        adjust,
        number,       ///< A put whose `kind` is the next of the table's gap-free numbers.
        edit,         ///< A put whose base is known.
        keep_mine,    ///< What differs between the base and the row is merged into what is stored, and wins a clash.
        take_theirs,  ///< The same, but it loses.
    };

    Kind kind = Kind::put;
    RowId id{};
    Row row{};  ///< To adjust, the amount is the difference, and the result must not be negative.
    Row base{};
    std::vector<RowId> under{};  ///< The locks that it must respect, besides its own.
};

/// A time during which a client was sure to have the offline lock on a row, unless it ended its work first.
struct Hold {
    RowId id{};
    Time from = 0;
    Time until = 0;
    bool shared = false;
    int reserved = 0;  ///< If it is not 0, this is no lock but a reservation of so much of a counter.
};

/// Why a client knew that its commit had to be refused.
enum class Doom { none, lapsed_lease, newer_draft };

/// What a client was told in the end.
enum class Verdict { unknown, confirmed, conflict, refused, already_committed, draft_missing };

/// One try at a piece of work. A double click, or a draft that is resumed twice, makes two tries at the same work.
/// So does a rebase, after which the id stays the same and stands for the later try.
struct Attempt {
    std::string id{};
    std::string work{};
    int branch = 0;          ///< The part of the data that it keeps to.
    bool journaled = false;  ///< Its commit adds its id to the journal. One that does not has no effects.
    std::vector<Observation> observations{};
    std::vector<Effect> effects{};
    std::vector<Hold> holds{};
    Time sent = 0;  ///< Before it first tried to commit or give up.
    Time answered = 0;
    Verdict verdict = Verdict::unknown;
    Time began = 0;  ///< Before it took any lock.
    Doom doom = Doom::none;
    int message = 0;  ///< The key under which it publishes the name of its work; 0 if it does not.
};

/// What the database's own history says that one commit did to a row. The states are as `describe` gives them.
struct RecordedChange {
    std::string attempt{};
    RowId id{};
    std::string before{};
    std::string after{};
};

/// A message that a relay's handler took.
struct Delivery {
    Time at = 0;
    int branch = 0;
    int key = 0;
    std::string work{};
};

/// All that is known about one branch.
struct History {
    State initial{};
    std::vector<Attempt> attempts{};
    std::vector<std::string> journal{};  ///< The attempts that the database has, in the order of their commits.
    State final{};
    std::vector<std::string> recorded_tables{};  ///< Those that have history.
    std::vector<RecordedChange> recorded{};      ///< In the order of their numbers.
    std::vector<Delivery> deliveries{};
};

/// The line that a client logs before it sends a commit, and the one that it logs after the answer.
std::string intent_line(const Attempt& attempt);
std::string verdict_line(const Attempt& attempt);

/// The attempts in one log. A last line that was cut short is left out; any other damage is a `runtime_error`.
std::vector<Attempt> read_log(std::istream& log);

}  // namespace stress
