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
    if (sets_mark(write)) {
        return {Verb::remove, -rank};  // it frees what a partial index keeps unique
    }
    if (write.verb != Verb::remove) {
        return {write.verb, rank};
    }
    // No edge shows which updates take rows out of the reach of a cascade through other tables, so all go first.
    return std::ranges::any_of(write.table->cascades,
                               [](const Cascade& cascade) { return cascade.on_delete && !cascade.direct; })
               ? Turn{Verb::update, std::numeric_limits<std::ptrdiff_t>::max() - rank}
               : Turn{Verb::remove, -rank};
}

/// A topological sort of the writes. Among those that are ready, the verbs' order and the tables' ranks decide, which
/// mostly serves the constraints that give no edges until a lesson does.
class WriteSorter {
public:
    WriteSorter(std::vector<RowWrite> writes, const Lessons& lessons)
        : writes_{std::move(writes)}, lessons_{lessons}, nodes_(writes_.size()) {}

    WriteOrder sort() && {
        add_edges();
        add_learned_edges();
        for (std::size_t node = 0; node < nodes_.size(); ++node) {
            offer(node);
        }
        for (std::size_t waiting = 0; waiting < nodes_.size();) {
            if (!ready_.empty()) {
                take_round();
            } else if (nodes_[waiting].unmet == 0) {
                ++waiting;
            } else {
                break_cycles(waiting);
            }
        }
        return std::move(order_);
    }

private:
    struct Node {
        std::vector<std::size_t> in;
        std::vector<std::size_t> out;
        std::size_t unmet = 0;
        std::size_t walk = 0;   ///< The last search for a cycle that came by,
        std::size_t place = 0;  ///< and after how many steps.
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

    void add_learned_edges() {
        for (const auto& [table, exclusions] : lessons_.exclusions) {
            order_.deferred.insert(exclusions.to_defer.begin(), exclusions.to_defer.end());
            std::unordered_map<const Record*, std::size_t> nodes;
            for (const std::size_t node : by_table_[table]) {
                nodes.emplace(&writes_[node].row(), node);
            }
            for (const auto& [constraint, waits] : exclusions.to_follow) {
                for (const auto& [obstacle, waiting] : waits) {
                    if (nodes.contains(obstacle) && nodes.contains(waiting)) {
                        add_edge({nodes[obstacle], nodes[waiting], Need::vacancy, &constraint});
                    }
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

    /// Breaks the cycle that keeps `first` waiting. Where rows can step aside together, it goes on to the others.
    void break_cycles(std::size_t first) {
        const std::size_t earlier_walks = walks_;
        for (std::size_t node = first; node < nodes_.size(); ++node) {
            if (const std::vector<std::size_t> cycle = cycle_above(node, earlier_walks);
                !cycle.empty() && !break_cycle(cycle)) {
                return;
            }
        }
    }

    /// The edges of a cycle that keeps `node` waiting. None if the way leads to a node that is free, or that a walk
    /// after the `earlier_walks` has come by.
    std::vector<std::size_t> cycle_above(std::size_t node, std::size_t earlier_walks) {
        std::vector<std::size_t> path;
        for (++walks_; nodes_[node].unmet != 0 && nodes_[node].walk <= earlier_walks;
             node = edges_[path.back()].earlier) {
            nodes_[node].walk = walks_;
            nodes_[node].place = path.size();
            std::vector<std::size_t>& in = nodes_[node].in;
            while (edges_[in.back()].met) {
                in.pop_back();
            }
            path.push_back(in.back());
        }
        const std::size_t start = nodes_[node].walk == walks_ ? nodes_[node].place : path.size();
        return {path.begin() + static_cast<std::ptrdiff_t>(start), path.end()};
    }

    /// Returns whether it moved a row to a spare position that no other will be given.
    bool break_cycle(const std::vector<std::size_t>& cycle) {
        const auto broken_by = [&](const auto& remedy) -> std::optional<Edge> {
            for (const std::size_t index : cycle) {
                if (const Edge edge = edges_[index]; edge.need != Need::sequence && remedy(edge)) {
                    meet(index);
                    return edge;
                }
            }
            return std::nullopt;
        };
        if (broken_by([this](const Edge& edge) { return defer(edge); })) {
            return false;
        }
        if (const std::optional<Edge> broken = broken_by([this](const Edge& edge) { return detour(edge); })) {
            return broken->need == Need::vacancy && spare_for(*writes_[broken->earlier].table) <= Spare::each_below;
        }
        // Rows that swap a plain unique value cannot be ordered at all; the server's error will name the constraint.
        if (broken_by([](const Edge& edge) { return edge.need == Need::vacancy; })) {
            return false;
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
        if (!constraint.deferred) {
            order_.deferred.insert(constraint.settable);
        }
        // Now no update has to wait for another on its account, so they can go together.
        if (edge.need == Need::vacancy && lifted_.insert(&constraint).second) {
            for (std::size_t index = 0; index < edges_.size(); ++index) {
                if (const Edge& other = edges_[index]; other.constraint == &constraint &&
                                                       writes_[other.earlier].verb == Verb::update &&
                                                       writes_[other.later].verb == Verb::update) {
                    meet(index);
                }
            }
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
            if (edge.need == Need::target) {
                RowWrite completion{
                    &table, Verb::update, write.after, write.after,
                    std::make_shared<const Assignments>(1, std::exchange(*assigned, {index, Fill::null}))};
                write.assignments = std::make_shared<const Assignments>(std::move(assignments));
                add_step(std::move(completion), {edge.earlier, edge.later}, {});
            } else {
                Record interim{write.before->values};
                interim.values[index] = edge.need == Need::vacancy ? spare_position(write) : Value{};
                add_step(write_of_column(table, std::move(interim), index), {}, {edge.earlier, edge.later});
            }
            return true;
        }
        return false;
    }

    Spare spare_for(const Table& table) const {
        const auto learned = lessons_.spares.find(&table);
        return learned == lessons_.spares.end() ? Spare::each_above : learned->second;
    }

    /// Children are numbered from 1. By the time that only cycles are left, no other number is in use.
    Value spare_position(const RowWrite& write) {
        switch (spare_for(*write.table)) {
            case Spare::each_above: {
                std::size_t& last = last_spares_[write.table];
                last = std::max(last, write.siblings) + 1;
                return std::to_string(last);
            }
            case Spare::each_below:
                return '-' + std::to_string(++last_spares_[write.table]);
            case Spare::zero:
                return "0";
            case Spare::next_above:
                return std::to_string(write.siblings + 1);
            case Spare::null:
                break;
        }
        return std::nullopt;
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
    const Lessons& lessons_;
    std::vector<Node> nodes_;
    std::vector<Edge> edges_;
    std::unordered_map<const Table*, std::vector<std::size_t>> by_table_;
    std::unordered_map<const Table*, std::size_t> last_spares_;
    std::set<const Constraint*> lifted_;
    std::size_t walks_ = 0;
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

WriteOrder order_writes(std::vector<RowWrite> writes, const Lessons& lessons) {
    if (is_one_round(writes)) {
        WriteOrder order;
        order.rounds.push_back(std::move(writes));
        return order;
    }
    return WriteSorter{std::move(writes), lessons}.sort();
}

}  // namespace holdfast::detail
