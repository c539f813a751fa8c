#include <holdfast/mappers/model.hpp>
#include <holdfast/orm/errors.hpp>
#include "model/tenants.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace holdfast {

TableName::TableName(const std::string& dotted) {
    const std::size_t dot = dotted.find('.');
    schema = dot == std::string::npos ? "" : dotted.substr(0, dot);
    table = dot == std::string::npos ? dotted : dotted.substr(dot + 1);
}

detail::Describer Model::add(const TableName& table, const std::type_info& type, detail::Object (*create)()) {
    return detail::Describer{
        roots_.emplace_back(detail::TableDescription{.name = table, .type = &type, .create = create})};
}

namespace detail {

void Describer::bind(Member member, std::ptrdiff_t offset, const ValueAccess& access, std::string_view column,
                     Role role) {
    const std::size_t index = this->column(column, role);
    table_->columns[index].bindings.push_back({{place_.part, place_.offset + offset}, &access, path_to(member)});
}

void Describer::bind_key(Member member, std::ptrdiff_t offset, const ValueAccess& access, std::string_view column) {
    if (place_.part) {
        throw UsageError{
            fmt::format("Cannot map {}.{} as a key: it is in a value that may be absent.", table_->name.str(), column)};
    }
    bind(member, offset, access, column, Role::data);
    if (const std::size_t index = this->column(column, Role::data); index != table_->tenant || table_->collection) {
        table_->key.push_back(index);
    }
}

void Describer::tenant(std::string_view column) {
    if (table_->tenant || !path_.empty()) {
        throw UsageError{fmt::format("Cannot call tenant() here in {}: call it once, and not on an embedded value.",
                                     table_->name.str())};
    }
    set_tenant(*table_, column);
}

std::size_t Describer::column(std::string_view name, Role role) {
    std::vector<ColumnDescription>& columns = table_->columns;
    auto found = std::find_if(columns.begin(), columns.end(), [&](const auto& column) { return column.name == name; });
    if (found == columns.end()) {
        found = columns.insert(found, {std::string{name}});
    }
    if (role != Role::data) {
        if (found->role != Role::data && found->role != role) {
            throw UsageError{fmt::format("Cannot map {}.{} in two roles. Keep one.", table_->name.str(), name)};
        }
        found->role = role;
    }
    return static_cast<std::size_t>(found - columns.begin());
}

void Describer::refer(const std::type_info& target, std::initializer_list<Member> members, bool locks) {
    ReferenceDescription& reference = table_->references.emplace_back(ReferenceDescription{&target, {}, locks});
    for (const Member& member : members) {
        reference.members.push_back(path_to(member));
    }
}

void Describer::rule(std::string_view message, std::function<bool(const void*)> holds) {
    table_->rules.push_back({place_, std::string{message}, std::move(holds)});
}

void Describer::derive(std::string_view column, std::function<void(void*)> assign) {
    const std::size_t index = this->column(column, Role::data);
    table_->columns[index].derived = true;
    table_->derivations.push_back({place_, index, std::move(assign)});
}

void Describer::keep_outside_rules(Member counter) {
    for (ColumnDescription& column : table_->columns) {
        if (column.role == Role::counter && column.bindings.front().path == path_to(counter)) {
            column.outside_rules = true;
            return;
        }
    }
    throw UsageError{fmt::format("Cannot call rules_ignore() for this member of {}. Map it with counter() first.",
                                 table_->name.str())};
}

void Describer::keep_outside_history(Member member) {
    const auto column = std::ranges::find_if(table_->columns, [&](const ColumnDescription& one) {
        return std::ranges::count(one.bindings, path_to(member), &Binding::path) != 0;
    });
    if (column == table_->columns.end() ||
        std::ranges::count(table_->key, static_cast<std::size_t>(column - table_->columns.begin())) != 0) {
        throw UsageError{fmt::format(
            "Cannot call no_history() for this member of {}. It must be mapped to a column first, and be no key.",
            table_->name.str())};
    }
    column->outside_history = true;
}

Describer Describer::embedded(Member member, std::ptrdiff_t offset) const {
    Describer inner = *this;
    inner.place_.offset += offset;
    inner.path_ = path_to(member);
    return inner;
}

Describer Describer::part(Member member, std::ptrdiff_t offset, const HolderAccess& access) {
    Describer inner = embedded(member, offset);
    table_->parts.push_back({inner.place_, &access});
    inner.place_ = {table_->parts.size() - 1, 0};
    return inner;
}

Describer Describer::alternative(Member member, std::ptrdiff_t offset, const HolderAccess& access,
                                 std::string_view column, std::string_view label) {
    Describer inner = part(member, offset, access);
    table_->parts.back().discriminator = this->column(column, Role::discriminator);
    table_->parts.back().label = label;
    return inner;
}

Describer Describer::child(const Collection& collection, const std::type_info& type, const TableName& name,
                           const ColumnNames& link) {
    if (!path_.empty()) {
        throw UsageError{
            fmt::format("Cannot map {} as children of an embedded value. Hold them in the entity itself.", name.str())};
    }
    TableDescription& table =
        table_->children.emplace_back(TableDescription{.name = name, .type = &type, .collection = collection});
    Describer inner{table};
    for (const std::string& column : link.names) {
        table.link.push_back(inner.column(column, Role::data));
    }
    return inner;
}

TableDescription& Describer::root(std::string_view call) {
    if (table_->collection || !path_.empty()) {
        throw UsageError{
            fmt::format("Cannot call {}() here in {}: it applies to a whole aggregate. Call it on the root.", call,
                        table_->name.str())};
    }
    return *table_;
}

MemberPath Describer::path_to(Member member) const {
    MemberPath path = path_;
    path.push_back(member);
    return path;
}

}  // namespace detail
}  // namespace holdfast
