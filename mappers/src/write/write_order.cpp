#include "write/write_order.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

namespace holdfast::detail {
namespace {

enum class Need {
    target,    ///< The later write refers to a value that the earlier one provides.
    release,   ///< The later write takes away a value that the earlier one stops referring to.
    vacancy,   ///< The later write takes a unique value that the earlier one frees.
    sequence,  ///< They are two steps of a detour.
};

struct Edge {
    std::size_t earlier;
    std::size_t later;
    Need need;
    const Constraint* constraint;
    bool met = false;
};

using Turn = std::pair<Verb, std::ptrdiff_t>;

Turn turn_of(const RowWrite& write) {
    const auto rank = static_cast<std::ptrdiff_t>(write.table->rank);
    if (write.verb != Verb::remove) {
        return {write.verb, rank};
    }
    // No edge shows which updates take rows out of the reach of a cascade through unmapped tables, so all go first.
    const std::vector<Cascade>& cascades = write.table->cascades;
    return std::any_of(cascades.begin(), cascades.end(),
                       [](const Cascade& cascade) { return cascade.joins.size() > 1; })
               ? Turn{Verb::update, std::numeric_limits<std::ptrdiff_t>::max() - rank}
               : Turn{Verb::remove, -rank};
}

/// A topological sort of the writes. Among those that are ready, the verbs' order and the tables' ranks decide, which
/// also serves the constraints that give no edges: those on expressions or on unmapped columns.
class WriteSorter {
public:
    explicit WriteSorter(std::vector<RowWrite> writes) : writes_{std::move(writes)}, nodes_(writes_.size()) {}

    WriteOrder sort() && {
        add_edges();
        for (std::size_t node = 0; node < nodes_.size(); ++node) {
            offer(node);
        }
        for (std::size_t waiting = 0; waiting < nodes_.size();) {
            if (!ready_.empty()) {
                take_round();
            } else if (nodes_[waiting].unmet == 0) {
                ++waiting;
            } else {
                break_cycle(cycle_above(waiting));
            }
        }
        return std::move(order_);
    }

private:
    struct Node {
        std::vector<std::size_t> in;
        std::vector<std::size_t> out;
        std::size_t unmet = 0;
    };

    using ByValue = std::unordered_multimap<std::string, std::size_t>;
    enum class Side { gained, lost };

    void add_edges() {
        std::vector<const Table*> tables;
        for (std::size_t node = 0; node < writes_.size(); ++node) {
            std::vector<std::size_t>& nodes = by_table_[writes_[node].table];
            if (nodes.empty()) {
                tables.push_back(writes_[node].table);
            }
            nodes.push_back(node);
        }
        for (const Table* table : tables) {
            for (const Constraint& key : table->foreign_keys) {
                const auto spelled = [&](const Table& own, const Columns& columns, Side side) {
                    return values(own, columns, *key.target, key.target_columns, side);
                };
                if (const ByValue provided = spelled(*key.target, key.target_columns, Side::gained);
                    !provided.empty()) {
                    connect(provided, spelled(*table, key.columns, Side::gained), Need::target, key);
                }
                if (const ByValue withdrawn = spelled(*key.target, key.target_columns, Side::lost);
                    !withdrawn.empty()) {
                    connect(spelled(*table, key.columns, Side::lost), withdrawn, Need::release, key);
                }
            }
            for (const Constraint& key : table->uniques) {
                if (const ByValue freed = values(*table, key.columns, *table, key.columns, Side::lost);
                    !freed.empty()) {
                    connect(freed, values(*table, key.columns, *table, key.columns, Side::gained), Need::vacancy, key);
                }
            }
        }
    }

    /// The values in `columns` that the table's writes bring or take away.
    ByValue values(const Table& table, const Columns& columns, const Table& target, const Columns& target_columns,
                   Side side) {
        ByValue found;
        for (const std::size_t node : by_table_[&table]) {
            const RowWrite& write = writes_[node];
            const Record* own = side == Side::gained ? write.after : write.before;
            const Record* other = side == Side::gained ? write.before : write.after;
            if (own == nullptr ||
                (other != nullptr && std::all_of(columns.begin(), columns.end(), [&](std::size_t column) {
                     return own->values[column] == other->values[column];
                 }))) {
                continue;
            }
            if (std::optional<std::string> value = key_in(own->values, columns, target, target_columns)) {
                found.emplace(std::move(*value), node);
            }
        }
        return found;
    }

    void connect(const ByValue& earlier, const ByValue& later, Need need, const Constraint& constraint) {
        for (const auto& [value, node] : later) {
            for (auto [match, end] = earlier.equal_range(value); match != end; ++match) {
                if (match->second != node) {
                    add_edge({match->second, node, need, &constraint});
                }
            }
        }
    }

    void add_edge(const Edge& edge) {
        nodes_[edge.earlier].out.push_back(edges_.size());
        nodes_[edge.later].in.push_back(edges_.size());
        ++nodes_[edge.later].unmet;
        edges_.push_back(edge);
    }

    void meet(std::size_t edge) {
        if (!std::exchange(edges_[edge].met, true)) {
            --nodes_[edges_[edge].later].unmet;
            offer(edges_[edge].later);
        }
    }

    void offer(std::size_t node) {
        if (nodes_[node].unmet == 0) {
            ready_[turn_of(writes_[node])].push_back(node);
        }
    }

    void take_round() {
        std::vector<std::size_t> round = std::move(ready_.extract(ready_.begin()).mapped());
        std::sort(round.begin(), round.end());
        order_.rounds.emplace_back();
        for (const std::size_t node : round) {
            order_.rounds.back().push_back(writes_[node]);
            for (const std::size_t edge : nodes_[node].out) {
                meet(edge);
            }
        }
    }

    /// The edges of a cycle that keeps `node` waiting.
    std::vector<std::size_t> cycle_above(std::size_t node) {
        std::vector<std::size_t> path;
        std::unordered_map<std::size_t, std::ptrdiff_t> visited;
        while (visited.emplace(node, path.size()).second) {
            std::vector<std::size_t>& in = nodes_[node].in;
            while (edges_[in.back()].met) {
                in.pop_back();
            }
            path.push_back(in.back());
            node = edges_[in.back()].earlier;
        }
        return {path.begin() + visited[node], path.end()};
    }

    void break_cycle(const std::vector<std::size_t>& cycle) {
        const auto broken_by = [&](const auto& remedy) {
            const auto edge = std::find_if(cycle.begin(), cycle.end(), [&](std::size_t index) {
                return edges_[index].need != Need::sequence && remedy(Edge{edges_[index]});
            });
            if (edge != cycle.end()) {
                meet(*edge);
            }
            return edge != cycle.end();
        };
        // Rows that swap a plain unique value cannot be ordered at all; the server's error will name the constraint.
        if (broken_by([this](const Edge& edge) { return defer(edge); }) ||
            broken_by([this](const Edge& edge) { return detour(edge); }) ||
            broken_by([](const Edge& edge) { return edge.need == Need::vacancy; })) {
            return;
        }
        std::set<std::string> tables;
        for (const std::size_t edge : cycle) {
            tables.insert(writes_[edges_[edge].later].table->name);
        }
        throw UsageError{
            fmt::format("Cannot order the writes: rows of {} refer to each other in a cycle. Make one of the "
                        "foreign keys nullable or deferrable.",
                        fmt::join(tables, " and ")),
            {.table = *tables.begin()}};
    }

    bool defer(const Edge& edge) {
        const Constraint& constraint = *edge.constraint;
        if (!constraint.deferrable || (edge.need == Need::release && constraint.acts)) {
            return false;
        }
        if (!constraint.deferred &&
            std::find(order_.deferred.begin(), order_.deferred.end(), &constraint) == order_.deferred.end()) {
            order_.deferred.push_back(&constraint);
        }
        return true;
    }

    /// Has one row hold a harmless value for a while: NULL for a reference, a free number for a position.
    bool detour(const Edge& edge) {
        RowWrite& write = writes_[edge.need == Need::target ? edge.later : edge.earlier];
        const Table& table = *write.table;
        for (const std::size_t index : edge.constraint->columns) {
            const Column& column = table.columns[index];
            Assignments assignments = *write.assignments;
            const auto assigned = std::ranges::find_if(
                assignments, [&](const Assignment& one) { return one.column == index && one.takes_value(); });
            const bool usable = edge.need == Need::vacancy ? column.role == Role::position : column.catalog.nullable;
            if (!usable || contains(table.identity, index) ||
                (assigned == assignments.end() && write.verb != Verb::remove)) {
                continue;
            }
            const Assignment harmless = edge.need == Need::vacancy
                                            ? Assignment{index, Fill::spare_position, highest_position(table, index)}
                                            : Assignment{index, Fill::null};
            const auto only = [](const Assignment& one) { return std::make_shared<const Assignments>(1, one); };
            if (edge.need == Need::target) {
                RowWrite completion{&table, Verb::update, write.after, write.after,
                                    only(std::exchange(*assigned, harmless))};
                write.assignments = std::make_shared<const Assignments>(std::move(assignments));
                add_step(std::move(completion), {edge.earlier, edge.later}, {});
            } else {
                add_step({&table, Verb::update, write.before, nullptr, only(harmless)}, {}, {edge.earlier, edge.later});
            }
            return true;
        }
        return false;
    }

    std::int64_t highest_position(const Table& table, std::size_t column) {
        auto [highest, first_use] = highest_positions_.try_emplace(&table, 0);
        for (const std::size_t node : first_use ? by_table_[&table] : std::vector<std::size_t>{}) {
            if (const Record* after = writes_[node].after) {
                highest->second =
                    std::max(highest->second, from_value<std::int64_t>(after->values[column].value_or("0")));
            }
        }
        return highest->second;
    }

    void add_step(RowWrite step, std::initializer_list<std::size_t> after, std::initializer_list<std::size_t> before) {
        const std::size_t node = nodes_.size();
        writes_.push_back(std::move(step));
        nodes_.emplace_back();
        for (const std::size_t earlier : after) {
            add_edge({earlier, node, Need::sequence, nullptr});
        }
        for (const std::size_t later : before) {
            add_edge({node, later, Need::sequence, nullptr});
        }
        offer(node);
    }

    std::vector<RowWrite> writes_;
    std::vector<Node> nodes_;
    std::vector<Edge> edges_;
    std::unordered_map<const Table*, std::vector<std::size_t>> by_table_;
    std::unordered_map<const Table*, std::int64_t> highest_positions_;
    std::map<Turn, std::vector<std::size_t>> ready_;
    WriteOrder order_;
};

/// Inserts into one table that does not refer to itself need no sorting, and there can be very many.
bool is_one_round(const std::vector<RowWrite>& writes) {
    const Table* table = writes.empty() ? nullptr : writes.front().table;
    return table != nullptr && std::ranges::count(table->foreign_keys, table, &Constraint::target) == 0 &&
           std::ranges::all_of(
               writes, [&](const RowWrite& write) { return write.table == table && write.verb == Verb::insert; });
}

}  // namespace

WriteOrder order_writes(std::vector<RowWrite> writes) {
    if (is_one_round(writes)) {
        WriteOrder order;
        order.rounds.push_back(std::move(writes));
        return order;
    }
    return WriteSorter{std::move(writes)}.sort();
}

}  // namespace holdfast::detail
