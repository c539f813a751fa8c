#include "drafts/draft_format.hpp"

#include "drafts/draft_records.hpp"
#include "tracking/clashes.hpp"
#include "tracking/tenants.hpp"

#include "reservations/store.hpp"
#include "rows/objects.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

// Stored drafts depend on every name in this file.

namespace holdfast::detail {
namespace {

using Node = nlohmann::json;

constexpr std::array test_names{"all_of", "any_of",  "not", "some_child", "=",     "<",          "<=", ">",
                                ">=",     "is_null", "in",  "like",       "ilike", "referenced", "sql"};
constexpr std::array function_names{"rows", "count", "sum", "min", "max", "list"};
constexpr std::array hop_names{"reference", "referrer", "child", "children", "parent"};
constexpr std::array operation_names{
    "column", "alternative", "parameter", "integer", "decimal",        "floating", "+",   "-",   "*",
    "day",    "month",       "year",      "count",   "count_distinct", "sum",      "min", "max", "avg"};
constexpr std::array sight_names{"live", "deleted", "all"};
constexpr std::array mode_names{"shared", "exclusive"};
constexpr std::array use_names{"none", "read", "edit"};
constexpr std::array clash_names{"field", "row", "order", "draft", "stale_read", "stale_query", "dropped_column"};

template <class Enum, std::size_t Count>
const char* name_of(Enum value, const std::array<const char*, Count>& names) {
    return names.at(static_cast<std::size_t>(value));
}

template <class Enum, std::size_t Count>
Enum named_in(const Node& node, const std::array<const char*, Count>& names) {
    const auto found = std::find(names.begin(), names.end(), node.get<std::string>());
    if (found == names.end()) {
        throw ValueError{"it has a word that this version does not know."};
    }
    return static_cast<Enum>(found - names.begin());
}

template <class T>
Node text_node(const T& value) {
    const Value text = to_value(value);
    return text ? Node(*text) : Node();
}

template <class T = Value>
T from_text(const Node& node) {
    return from_value<T>(node.is_null() ? ValueView{} : node.get_ref<const std::string&>());
}

template <class Range, class Write>
Node list_node(const Range& range, const Write& write) {
    Node list = Node::array();
    for (const auto& element : range) {
        list.push_back(write(element));
    }
    return list;
}

template <class Read>
auto from_list(const Node& node, const Read& read) {
    std::vector<decltype(read(node))> list;
    for (const Node& element : node.get_ref<const Node::array_t&>()) {
        list.push_back(read(element));
    }
    return list;
}

Node values_node(const std::vector<Value>& values) {
    return list_node(values, [](const Value& value) { return value ? Node(*value) : Node(); });
}

std::vector<Value> from_values(const Node& node) {
    return from_list(node, from_text<Value>);
}

Node hop_node(const Hop& hop) {
    return Node::array({name_of(hop.kind, hop_names), hop.table, hop.type, hop.columns, hop.key});
}

Hop from_hop(const Node& node) {
    return {named_in<Hop::Kind>(node.at(0), hop_names), node.at(1), node.at(2), node.at(3), node.at(4)};
}

Node expression_node(const Expression& expression) {
    return Node::array({name_of(expression.operation, operation_names), list_node(expression.operands, expression_node),
                        text_node(expression.value), list_node(expression.route, hop_node), expression.name});
}

Expression from_expression(const Node& node) {
    Expression expression{named_in<Operation>(node.at(0), operation_names), from_list(node.at(1), from_expression),
                          from_text(node.at(2))};
    expression.route = from_list(node.at(3), from_hop);
    expression.name = node.at(4);
    return expression;
}

Node predicate_node(const Predicate& predicate) {
    Node node{{"test", name_of(predicate.test, test_names)},
              {"name", predicate.name},
              {"values", predicate.values},
              {"operands", list_node(predicate.operands, predicate_node)}};
    if (!predicate.terms.empty() || !predicate.route.empty()) {
        node["terms"] = list_node(predicate.terms, expression_node);
        node["route"] = list_node(predicate.route, hop_node);
    }
    return node;
}

Predicate from_predicate(const Node& node) {
    return {named_in<Test>(node.at("test"), test_names),
            {},
            node.at("name"),
            node.at("values"),
            from_list(node.at("operands"), from_predicate),
            from_list(node.value("terms", Node::array()), from_expression),
            from_list(node.value("route", Node::array()), from_hop)};
}

Node ordering_node(const Ordering& by) {
    Node node{{"column", by.name}, {"descending", by.descending}};
    if (by.term) {
        node["term"] = expression_node(*by.term);
    }
    return node;
}

Ordering from_ordering(const Node& node) {
    return {node.contains("term") ? std::optional{from_expression(node.at("term"))} : std::nullopt,
            node.at("descending"), node.at("column")};
}

Node query_node(const TrackedQuery& tracked, std::size_t entity) {
    const QueryDescription& query = tracked.query;
    const char* function = name_of(query.yield.function, function_names);
    // A release that knows only simple queries would pass over the rest. The word "more" makes it refuse the draft.
    const bool simple = is_simple(query);
    Node node{{"entity", entity},
              {"where", predicate_node(query.where)},
              {"order", list_node(query.order, ordering_node)},
              {"limit", text_node(query.limit)},
              {"yields", Node::array({simple ? function : "more", query.yield.table, query.yield.name})},
              {"answer", values_node(tracked.answer)}};
    if (!simple) {
        node["more"] = {{"yields", function},
                        {"offset", text_node(query.offset)},
                        {"fields", list_node(query.fields, expression_node)},
                        {"having", predicate_node(query.having)},
                        {"grain", list_node(query.grain, hop_node)},
                        {"sight", name_of(query.sight, sight_names)},
                        {"groups", query.groups ? list_node(*query.groups, expression_node) : Node()}};
    }
    return node;
}

QueryDescription from_query(const Node& node) {
    const Node& yields = node.at("yields");
    const Node* more = yields.at(0) == "more" ? &node.at("more") : nullptr;
    const Node& function = more != nullptr ? more->at("yields") : yields.at(0);
    QueryDescription query{from_predicate(node.at("where")),
                           from_list(node.at("order"), from_ordering),
                           from_text<std::optional<std::size_t>>(node.at("limit")),
                           nullptr,
                           {named_in<Function>(function, function_names), {}, yields.at(1), yields.at(2)}};
    if (more != nullptr) {
        query.offset = from_text<std::size_t>(more->at("offset"));
        query.fields = from_list(more->at("fields"), from_expression);
        query.having = from_predicate(more->at("having"));
        query.grain = from_list(more->at("grain"), from_hop);
        query.sight = named_in<Sight>(more->at("sight"), sight_names);
        if (!more->at("groups").is_null()) {
            query.groups = from_list(more->at("groups"), from_expression);
        }
    }
    return query;
}

/// Earlier releases neither write nor read the seventh element.
Node difference_node(const Difference& one) {
    Node node = values_node({one.table, one.key, one.column, one.base, one.mine, one.theirs});
    if (!one.parts.empty()) {
        node.push_back(list_node(one.parts, difference_node));
    }
    return node;
}

Difference from_difference(const Node& one) {
    constexpr std::size_t parts = 6;
    return {one.at(0),
            one.at(1),
            one.at(2),
            from_text(one.at(3)),
            from_text(one.at(4)),
            from_text(one.at(5)),
            one.size() > parts ? from_list(one.at(parts), from_difference) : std::vector<Difference>{}};
}

Node clash_node(const Clash& clash) {
    return {{"id", clash.id},
            {"kind", name_of(clash.kind, clash_names)},
            {"table", clash.table},
            {"key", clash.key},
            {"by", text_node(clash.changed_by)},
            {"at", text_node(clash.changed_at)},
            {"differences", list_node(clash.differences, difference_node)}};
}

Clash from_clash(const Node& node) {
    return {node.at("id"),
            named_in<Clash::Kind>(node.at("kind"), clash_names),
            node.at("table"),
            node.at("key"),
            from_text(node.at("by")),
            from_text<std::optional<Timestamp>>(node.at("at")),
            from_list(node.at("differences"), from_difference)};
}

Node lock_node(const LockClaims::value_type& lock) {
    const LockClaim& claim = lock.second;
    return {{"resource", lock.first},
            {"mode", name_of(claim.mode, mode_names)},
            {"lease", text_node(claim.lease)},
            {"table", claim.table != nullptr ? Node(claim.table->qualified) : Node()},
            {"key", claim.key},
            {"released", claim.released}};
}

/// The values, followed by a list of rows for each child table.
Node row_node(const Record& record) {
    Node node = values_node(record.values);
    for (const std::vector<Record>& rows : record.children) {
        node.push_back(list_node(rows, row_node));
    }
    return node;
}

Record from_row(const Node& node) {
    Record record;
    for (const Node& item : node.get_ref<const Node::array_t&>()) {
        if (item.is_array()) {
            record.children.push_back(from_list(item, from_row));
        } else {
            record.values.push_back(from_text(item));
        }
    }
    return record;
}

Node layout_node(const Table& table) {
    return {{"table", table.qualified},
            {"columns", list_node(table.columns, [](const Column& column) { return column.name; })},
            {"children", list_node(table.children, [](const Table* child) { return layout_node(*child); })}};
}

StoredLayout from_layout(const Node& node) {
    return {node.at("table"), node.at("columns"), from_list(node.at("children"), from_layout)};
}

/// Leaves out what is as usual, since there can be very many.
Node entry_node(const Entry& entry, std::size_t entity) {
    const Table& table = *entry.table;
    Node node{{"entity", entity}, {"key", entry.key}, {"use", name_of(entry.use(), use_names)}};
    const auto put = [&](const char* name, bool wanted, const auto& make) {
        if (wanted) {
            node[name] = make();
        }
    };
    const std::optional<Record> mine = entry.edited();
    const auto yes = [] { return true; };
    const Record* base = entry.base();
    const Entry::Flags flags = entry.flags();
    put("base", base != nullptr && flags.use != Use::none, [&] { return row_node(*base); });
    put("mine", mine && (base == nullptr || *mine != *base), [&] { return row_node(*mine); });
    put("absent", !flags.present, yes);
    put("missed", flags.missed, yes);
    put("added", flags.from_add, yes);
    put("replaced", flags.replaced, yes);
    put("depends_on", flags.named.has_value(),
        [&] { return list_node(*flags.named, [&](std::size_t column) { return table.columns[column].name; }); });
    put("former_version", flags.former_version.has_value(), [&] { return *flags.former_version; });
    put("stale_etag", entry.stale_etag.has_value(), [&] { return entry.stale_etag->str(); });
    put("counters_etag", entry.counters_etag.has_value(), [&] { return entry.counters_etag->str(); });
    put("adjustments", !entry.adjustments.empty(), [&] {
        return list_node(entry.adjustments, [](const Adjustment& one) {
            Node item = values_node(
                {one.column, to_value(one.difference), to_value(one.bounds.at_least), to_value(one.bounds.at_most)});
            if (one.reserved != 0) {
                item.push_back(one.reserved.str());
            }
            return item;
        });
    });
    put("numberings", !entry.numberings.empty(), [&] {
        return list_node(entry.numberings, [&](const Numbering& one) {
            return values_node({table.columns[one.column].name, one.series});
        });
    });
    return node;
}

Entry::Flags read_flags(const Node& node, const Table& table) {
    Entry::Flags flags{.use = named_in<Use>(node.at("use"), use_names),
                       .present = !node.contains("absent"),
                       .missed = node.contains("missed"),
                       .from_add = node.contains("added"),
                       .replaced = node.contains("replaced"),
                       .former_version = from_text(node.value("former_version", Node()))};
    if (node.contains("depends_on")) {
        flags.named.emplace();
        for (const Node& name : node.at("depends_on")) {
            if (const std::optional<std::size_t> column = table.named(name.get<std::string>())) {
                flags.named->push_back(*column);
            }
        }
    }
    return flags;
}

void read_entry(const Node& node, const std::vector<const Table*>& entities, DraftRecords& records, Work& work) {
    const std::size_t entity = node.at("entity");
    const Table& table = *entities.at(entity);
    // Earlier releases spelled some keys in the session's time zone.
    Entry& entry = work.entry(table, key_of(table, key_record(table, node.at("key"))));
    const auto etag = [&](const char* name) {
        return node.contains(name) ? std::optional{ETag{node.at(name).get<std::string>()}} : std::nullopt;
    };
    entry.stale_etag = etag("stale_etag");
    entry.counters_etag = etag("counters_etag");
    const auto column_of = [&](const Node& item) {
        const std::optional<std::size_t> column = table.named(item.at(0).get<std::string>());
        if (!column) {
            open_clash(
                work,
                {.kind = Clash::Kind::dropped_column,
                 .table = table.name,
                 .key = entry.key,
                 .differences = {
                     {.table = table.name, .key = entry.key, .column = item.at(0), .mine = from_text(item.at(1))}}});
        }
        return column;
    };
    for (const Node& item : node.value("adjustments", Node::array())) {
        using Bound = std::optional<Decimal>;
        if (column_of(item)) {
            entry.adjustments.push_back({item.at(0),
                                         from_text<Decimal>(item.at(1)),
                                         {from_text<Bound>(item.at(2)), from_text<Bound>(item.at(3))},
                                         item.size() > 4 ? from_text<Decimal>(item.at(4)) : Decimal{}});
        }
    }
    for (const Node& item : node.value("numberings", Node::array())) {
        if (const std::optional<std::size_t> column = column_of(item)) {
            entry.numberings.push_back({*column, item.at(1)});
        }
    }
    const auto row = [&](const char* name) {
        return node.contains(name) ? std::optional{from_row(node.at(name))} : std::nullopt;
    };
    records.add(entity, {&entry, read_flags(node, table), row("base"), row("mine")});
}

/// Earlier releases wrote no view, and look for one among the read-only entities.
bool is_listed_read_only(const Table& table) {
    return table.read_only || table.is_view;
}

/// Tables are known by name. Only a read-only entity can share its table with another, and its columns tell it apart.
const Table& entity_called(const Schema& schema, const std::string& qualified, bool read_only,
                           const std::vector<std::string>& columns = {}) {
    const Table* best = nullptr;
    std::ptrdiff_t best_fit = 0;
    for (const Table& table : schema.tables()) {
        if (table.parent != nullptr || table.qualified != qualified || is_listed_read_only(table) != read_only) {
            continue;
        }
        const std::ptrdiff_t fit = 2 * std::count_if(columns.begin(), columns.end(),
                                                     [&](const std::string& name) { return table.named(name); }) -
                                   std::ssize(table.columns);
        if (best == nullptr || fit > best_fit) {
            best = &table;
            best_fit = fit;
        }
    }
    if (best == nullptr) {
        throw ValueError{fmt::format("it uses {}, which this model does not map in the same way.", qualified),
                         {.table = qualified}};
    }
    return *best;
}

const Table& locked_entity(const Schema& schema, const std::string& qualified) {
    for (const Table& table : schema.tables()) {
        if (table.lockable && table.qualified == qualified) {
            return table;
        }
    }
    return entity_called(schema, qualified, false);
}

Node next_line(std::string_view& content) {
    const std::string_view line = content.substr(0, content.find('\n'));
    content.remove_prefix(std::min(line.size() + 1, content.size()));
    return Node::parse(line);
}

void read_parts(Context& context, std::string_view content) {
    const Node draft = next_line(content);
    Work& work = context.work;
    work.receipt_id = draft.at("receipt");
    work.settings = with_tenant_settings(*context.core, context.source.tenancy, draft.at("settings").get<Settings>());
    context.source.settings = work.settings;
    context.find_tables();
    work.clashes = OpenClashes{from_list(draft.at("clashes"), from_clash)};
    work.statements = from_list(draft.at("statements"), [](const Node& one) {
        return Statement{one.at("sql"), from_values(one.at("parameters")), one.at("prepare")};
    });
    for (const Node& one : draft.value("messages", Node::array())) {
        PendingMessage message{one.at("topic"), one.at("key"), one.at("payload"), one.at("outdated")};
        work.messages.emplace(std::pair{message.topic, message.key}, message);
    }
    work.note = draft.value("note", "");
    DraftRecords records{context};
    std::vector<const Table*> entities;
    for (const Node& entity : draft.at("entities")) {
        StoredLayout layout = from_layout(entity);
        entities.push_back(&entity_called(*context.schema, layout.table, entity.at("read_only"), layout.columns));
        records.add_entity(*entities.back(), layout);
    }
    while (!content.empty()) {
        read_entry(next_line(content), entities, records, work);
    }
    records.finish();
    for (const Node& query : draft.at("queries")) {
        const Table& table = *entities.at(query.at("entity").get<std::size_t>());
        try {
            work.track({&table, from_query(query), from_values(query.at("answer"))});
        } catch (const UsageError&) {
            open_clash(work, {.kind = Clash::Kind::stale_query, .table = table.name});
        }
    }
    for (const Node& lock : draft.at("locks")) {
        const bool released = lock.at("released");
        work.locks[lock.at("resource")] = {
            named_in<LockMode>(lock.at("mode"), mode_names),
            from_text<std::optional<std::chrono::milliseconds>>(lock.at("lease")),
            lock.at("table").is_null() ? nullptr : &locked_entity(*context.schema, lock.at("table")),
            lock.at("key"),
            released,
            !released};
    }
}

}  // namespace

int format_for(const Work& work) {
    const bool marks =
        std::ranges::any_of(work.entries, [](const Entry& entry) { return entry.table->deletion.has_value(); });
    return work.tenant.empty() && !marks && work.messages.empty() && reservations::claimed_by(work).empty()
               ? draft_format
               : guarded_draft_format;
}

std::string write_draft(const Work& work) {
    std::vector<const Table*> entities;
    const auto number_of = [&](const Table* table) {
        const auto found = std::find(entities.begin(), entities.end(), table);
        const auto number = static_cast<std::size_t>(found - entities.begin());
        if (found == entities.end()) {
            entities.push_back(table);
        }
        return number;
    };
    std::string subject;
    try {
        std::string entries;
        for (const Entry& entry : work.entries) {
            if (entry.use() != Use::none || entry.missed() || !entry.adjustments.empty()) {
                subject.assign(entry.table->name).append(1, ' ').append(entry.key);
                entries.append(entry_node(entry, number_of(entry.table)).dump()).append(1, '\n');
            }
        }
        subject = "a query, a statement, a message, the note or a setting";
        Node head{
            {"receipt", work.receipt_id},
            {"settings", list_node(work.settings,
                                   [](const auto& one) {
                                       return Node::array({one.first, one.second});
                                   })},
            {"queries",
             list_node(work.queries,
                       [&](const auto& one) { return query_node(one.second, number_of(one.second.table)); })},
            {"locks", list_node(work.locks, lock_node)},
            {"clashes", list_node(work.clashes, clash_node)},
            {"statements", list_node(work.statements, [](const Statement& one) {
                 return Node{{"sql", one.sql}, {"parameters", values_node(one.parameters)}, {"prepare", one.prepare}};
             })}};
        for (const auto& [name, one] : work.messages) {
            head["messages"].push_back(
                {{"topic", one.topic}, {"key", one.key}, {"payload", one.payload}, {"outdated", one.outdated}});
        }
        if (!work.note.empty()) {
            head["note"] = work.note;
        }
        head["entities"] = list_node(entities, [](const Table* table) {
            Node layout = layout_node(*table);
            layout["read_only"] = is_listed_read_only(*table);
            return layout;
        });
        return head.dump() + '\n' + entries;
    } catch (const Node::type_error&) {
        throw ValueError{
            fmt::format("Cannot suspend: {} has text that is not valid UTF-8. Convert it, or use Bytes.", subject)};
    }
}

void read_draft(Context& context, std::string_view content) {
    try {
        read_parts(context, content);
    } catch (const Node::exception&) {
        throw ValueError{"its content is malformed."};
    } catch (const std::out_of_range&) {
        throw ValueError{"its content is malformed."};
    }
}

}  // namespace holdfast::detail
