#include "model/table.hpp"

#include <fmt/core.h>
#include <boost/core/demangle.hpp>

#include <algorithm>

namespace holdfast::detail {
namespace {

template <class Wanted>
std::optional<std::size_t> first_column(const std::vector<Column>& columns, const Wanted& wanted) {
    const auto found = std::find_if(columns.begin(), columns.end(), wanted);
    return found == columns.end() ? std::nullopt : std::optional{static_cast<std::size_t>(found - columns.begin())};
}

}  // namespace

std::string type_name(const std::type_info& type) {
    return boost::core::demangle(type.name());
}

std::optional<std::size_t> Table::with_role(Role role) const {
    return first_column(columns, [&](const Column& column) { return column.role == role; });
}

std::optional<std::size_t> Table::named(std::string_view column) const {
    return first_column(columns, [&](const Column& candidate) { return candidate.name == column; });
}

std::optional<std::size_t> Table::bound_to(const MemberPath& member) const {
    return first_column(columns, [&](const Column& column) {
        return std::any_of(column.bindings.begin(), column.bindings.end(),
                           [&](const Binding& binding) { return binding.path == member; });
    });
}

void Table::require_key(std::string_view attempt) const {
    if (description->keyless) {
        throw UsageError{
            fmt::format("Cannot {} {}: it is keyless. Map a key, or use list() and offset().", attempt, name),
            {.table = name}};
    }
}

std::size_t Table::require(const MemberPath& member) const {
    if (const std::optional<std::size_t> column = bound_to(member)) {
        return *column;
    }
    throw UsageError{
        fmt::format("Cannot use a member that is not mapped to a column of {}. Map it with column().", name),
        {.table = name}};
}

bool Reference::is_ambiguous() const {
    const auto alike = std::ranges::count_if(
        table->references, [&](const Reference& other) { return other.columns == columns && other.target == target; });
    return std::ranges::any_of(columns, [&](std::size_t column) {
        return std::ssize(table->columns[column].bindings) > std::max<std::ptrdiff_t>(alike, 1);
    });
}

std::vector<const Table*> Table::family() const {
    std::vector<const Table*> tables{this};
    for (const Table* child : children) {
        const std::vector<const Table*> below = child->family();
        tables.insert(tables.end(), below.begin(), below.end());
    }
    return tables;
}

}  // namespace holdfast::detail
