#include "tracking/etags.hpp"

#include <holdfast/orm/detail/digest.hpp>

#include <algorithm>

namespace holdfast {

ETag::ETag(std::string_view text) {
    constexpr std::size_t longest = 100;
    constexpr std::string_view padding = " \t\r\n\"";
    text.remove_prefix(std::min(text.find_first_not_of(padding), text.size()));
    if (text.starts_with("W/\"")) {
        text.remove_prefix(3);
    }
    text = text.substr(0, text.find_last_not_of(padding) + 1);
    if (text.size() > longest || text.find('-') == std::string_view::npos ||
        text.find_first_not_of("0123456789abcdef.-") != std::string_view::npos) {
        throw ValueError{"Cannot read this ETag: it is not one that Holdfast made. Send it back unchanged."};
    }
    text_ = text;
}

namespace detail {
namespace {

/// By name and sorted, so that neither the mapping's order nor that of children in memory matters.
std::string spell_state(const Table& table, const Record& record, bool counters) {
    std::vector<std::string> items;
    for (std::size_t index = 0; index < table.columns.size(); ++index) {
        if (const Column& column = table.columns[index]; (column.role == Role::counter) == counters) {
            items.push_back(*to_value(std::vector<Value>{column.name, respell(column, record.values[index])}));
        }
    }
    for (std::size_t index = 0; !counters && index < table.children.size(); ++index) {
        for (const Record& child : record.children[index]) {
            items.push_back(spell_state(*table.children[index], child, false));
        }
    }
    std::sort(items.begin(), items.end());
    items.push_back(table.qualified);
    return sha256(*to_value(items)).substr(0, 32);
}

std::string_view without_counters(const ETag& etag) {
    return std::string_view{etag.str()}.substr(0, etag.str().find('.'));
}

}  // namespace

ETag make_etag(const Entry& entry) {
    const Table& table = *entry.table;
    const std::optional<std::size_t> version = table.with_role(Role::version);
    const std::string shown =
        version && table.columns[*version].kind == Kind::integer ? entry.base()->values[*version].value_or("") : "";
    return ETag{shown + '-' + spell_state(table, *entry.base(), false) +
                (table.with_role(Role::counter) ? '.' + spell_state(table, *entry.base(), true) : "")};
}

void expect_etag(Entry& entry, const ETag& etag) {
    if (const ETag own = make_etag(entry); own != etag) {
        (without_counters(own) == without_counters(etag) ? entry.counters_etag : entry.stale_etag) = etag;
    }
}

Value version_in(const ETag& etag) {
    const std::size_t end = etag.str().rfind('-');
    return end == 0 ? Value{} : etag.str().substr(0, end);
}

}  // namespace detail
}  // namespace holdfast
