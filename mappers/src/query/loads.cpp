#include "query/loads.hpp"
#include "query/queries.hpp"
#include "sql/tuples.hpp"

#include <fmt/core.h>

#include <algorithm>

// Each table's rows are a CTE, r0, r1 and so on. The statement returns their union: first the CTE's number, then a
// range of columns for each CTE, which is NULL in the rows of the others. A lone table needs none of that.

namespace holdfast::detail {
namespace {

std::string node_columns(std::size_t node, const Columns& columns) {
    std::string list;
    for (const std::size_t column : columns) {
        list += fmt::format("{}r{}.c{}", list.empty() ? "" : ", ", node, column);
    }
    return list;
}

std::string whole_row(const Table& table) {
    return column_list(table, all_columns(table), "t");
}

/// The references in the table's rows that use `member`, which may lie in an embedded value.
std::vector<const Reference*> references_through(const Table& table, const MemberPath& member) {
    std::vector<const Reference*> found;
    // A reference in a link table is declared by its parent.
    for (const Table* declarer = &table; declarer != nullptr; declarer = declarer->parent) {
        for (const Reference& reference : declarer->references) {
            if (reference.table == &table &&
                std::any_of(reference.members.begin(), reference.members.end(),
                            [&](const MemberPath& path) { return path.back() == member.back(); })) {
                found.push_back(&reference);
            }
        }
    }
    return found;
}

void attach(const Table& child, std::size_t collection, std::vector<Record> rows, std::vector<Record>& parents) {
    if (parents.size() == 1) {
        parents.front().children[collection] = std::move(rows);
        return;
    }
    const Table& parent = *child.parent;
    std::unordered_map<Value, Record*> by_key;
    by_key.reserve(parents.size());
    for (Record& record : parents) {
        by_key.emplace(key_in(record.values, child.parent_columns, parent, child.parent_columns), &record);
    }
    std::vector<Value> link(child.link().size());
    const Columns in_order = first_columns(link.size());
    for (Record& row : rows) {
        // By its own type first, which may pad it where the parent's does not.
        for (std::size_t part = 0; part < link.size(); ++part) {
            link[part] = key_part(child.columns[child.link()[part]], *row.values[child.link()[part]]);
        }
        by_key.at(key_in(link, in_order, parent, child.parent_columns))->children[collection].push_back(std::move(row));
    }
}

}  // namespace

Load::Load(const Table& table, std::span<const std::string> keys, const std::vector<MemberPath>& with)
    : one_root_{keys.size() == 1 && !table.read_only} {
    std::vector<std::vector<Value>> parts;
    parts.reserve(keys.size());
    Tuples tuples{table, table.identity};
    const Columns in_order = first_columns(table.identity.size());
    for (const std::string& key : keys) {
        tuples.add(parts.emplace_back(key_parts(table, key)), in_order);
    }
    build(table,
          fmt::format("SELECT {} FROM {} t, {} WHERE {}", whole_row(table), table.quoted,
                      tuples.relation(statement_, {0, keys.size()}), matches_tuple(table, table.identity)),
          {}, with);
}

Load::Load(const Table& table, const QueryDescription& bound, const std::vector<MemberPath>& with) {
    build(table, select_sql(statement_, table, bound, whole_row(table)), bound.order, with);
}

void Load::build(const Table& table, const std::string& roots, const std::vector<Ordering>& order,
                 const std::vector<MemberPath>& with) {
    if (table.children.empty() && with.empty()) {
        nodes_.push_back({&table, 0});
        statement_.sql = roots;
        return;
    }
    std::string& text = statement_.sql;
    add_family(table, roots, text);
    for (const MemberPath& member : with) {
        follow(member, text);
    }
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
        text.append(node == 0 ? " " : " UNION ALL ").append(branch(node));
    }
    text += " ORDER BY 1";
    const auto sort_by = [&](const Node& node, std::size_t column) {
        text.append(", ").append(std::to_string(node.first_column + column + 1));
    };
    for (const Ordering& ordering : order) {
        sort_by(nodes_.front(), *table.named(ordering.name));
        text += ordering.descending ? " DESC" : "";
    }
    for (const Node& node : nodes_) {
        if (const std::optional<std::size_t> position = node.table->with_role(Role::position)) {
            sort_by(node, *position);
        }
        for (const std::size_t column : node.table->parent != nullptr ? node.table->description->key : Columns{}) {
            sort_by(node, column);
        }
    }
}

std::size_t Load::add_family(const Table& table, const std::string& rows, std::string& definitions) {
    const std::size_t node = nodes_.size();
    nodes_.push_back({&table, node == 0 ? 1 : nodes_.back().first_column + nodes_.back().table->columns.size()});
    definitions += fmt::format("{} r{}({}) AS ({})", node == 0 ? "WITH" : ",", node,
                               tuple_list(0, table.columns.size(), ""), rows);
    for (const Table* child : table.children) {
        const std::size_t child_node =
            add_family(*child,
                       fmt::format("SELECT {} FROM {} t, r{} WHERE ({}) = ({})", whole_row(*child), child->quoted, node,
                                   column_list(*child, child->link(), "t"), node_columns(node, child->parent_columns)),
                       definitions);
        nodes_[node].children.push_back(child_node);
    }
    return node;
}

void Load::follow(const MemberPath& member, std::string& definitions) {
    // From all nodes so far, so that naming a reference twice goes two steps along it.
    struct Wanted {
        const Table* target;
        std::string keys;
        bool one_key;
    };
    std::vector<Wanted> keys_by_target;
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
        for (const Reference* reference : references_through(*nodes_[node].table, member)) {
            const std::string keys = fmt::format("SELECT {} FROM r{}", node_columns(node, reference->columns), node);
            const auto known = std::find_if(keys_by_target.begin(), keys_by_target.end(),
                                            [&](const auto& entry) { return entry.target == reference->target; });
            if (known == keys_by_target.end()) {
                keys_by_target.push_back({reference->target, keys, one_root_ && node == 0});
            } else {
                known->keys += " UNION ALL " + keys;
                known->one_key = false;
            }
        }
    }
    if (keys_by_target.empty()) {
        const std::string& name = nodes_.front().table->name;
        throw UsageError{
            fmt::format("Cannot load {} with a member that is no reference. Declare it with reference<Target>().",
                        name),
            {.table = name}};
    }
    for (const auto& [target, keys, one_key] : keys_by_target) {
        // IN makes the server set up a hash table, which costs more than fetching one row.
        add_family(*target,
                   fmt::format("SELECT {} FROM {} t WHERE ({}) {} ({})", whole_row(*target), target->quoted,
                               column_list(*target, target->identity, "t"), one_key ? "=" : "IN", keys),
                   definitions);
    }
}

std::string Load::branch(std::size_t node) const {
    std::string text = fmt::format("SELECT {}", node);
    for (std::size_t other = 0; other < nodes_.size(); ++other) {
        if (other == node) {
            text += ", *";
            continue;
        }
        for (const Column& column : nodes_[other].table->columns) {
            text.append(", NULL::").append(column.catalog.type.sql);
        }
    }
    return text + fmt::format(" FROM r{}", node);
}

std::vector<LoadedRows> Load::read(const Result& result) const {
    std::vector<std::vector<Record>> records(nodes_.size());
    for (std::size_t row = 0; row < result.size(); ++row) {
        const std::size_t index = nodes_.size() == 1 ? 0 : result.get<std::size_t>(row, 0);
        const Node& node = nodes_[index];
        Record& record = records[index].emplace_back();
        record.children.resize(node.children.size());
        record.values.reserve(node.table->columns.size());
        for (std::size_t column = 0; column < node.table->columns.size(); ++column) {
            record.values.emplace_back(result.cell(row, node.first_column + column));
        }
    }
    std::vector<LoadedRows> loaded;
    for (std::size_t index = nodes_.size(); index-- > 0;) {
        const Node& node = nodes_[index];
        for (std::size_t collection = 0; collection < node.children.size(); ++collection) {
            attach(*node.table->children[collection], collection, std::move(records[node.children[collection]]),
                   records[index]);
        }
        if (node.table->parent == nullptr) {
            loaded.insert(loaded.begin(), {node.table, std::move(records[index])});
        }
    }
    return loaded;
}

std::vector<std::string> read_keys(const Table& table, const Result& result) {
    const Columns in_order = first_columns(table.identity.size());
    std::vector<Value> parts(in_order.size());
    std::vector<std::string> keys;
    for (std::size_t row = 0; row < result.size(); ++row) {
        for (const std::size_t part : in_order) {
            parts[part] = result.cell(row, part);
        }
        keys.push_back(key_in(parts, in_order, table, table.identity).value_or(""));
    }
    return keys;
}

std::vector<Result> run_reads(const Source& source, std::vector<Statement> statements) {
    return source.executor->run({.statements = std::move(statements),
                                 .options = {Isolation::repeatable_read, true, source.settings},
                                 .keeps_session = true});
}

Result run_read(const Source& source, Statement statement) {
    std::vector<Statement> statements;
    statements.push_back(std::move(statement));
    return run_reads(source, std::move(statements)).front();
}

}  // namespace holdfast::detail
