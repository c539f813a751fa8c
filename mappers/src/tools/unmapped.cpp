#include <holdfast/mappers/unmapped.hpp>
#include <holdfast/orm/errors.hpp>

#include <fmt/core.h>
#include <boost/core/demangle.hpp>

#include <algorithm>

namespace holdfast::detail {
namespace {

/// Without its namespace.
std::string struct_name(const std::type_info& type) {
    const std::string name = boost::core::demangle(type.name());
    const std::size_t scope = name.rfind("::", name.find('<'));
    return scope == std::string::npos ? name : name.substr(scope + 2);
}

std::string name_of_member(const MemberLayout& member) {
    std::string_view name = member.signature;
    name = name.substr(0, name.find_last_not_of(")}] ") + 1);
    return std::string{name.substr(name.find_last_of(".:") + 1)};
}

/// Compares one table's struct, and the values embedded in it, with its mapping.
class MemberSearch {
public:
    MemberSearch(const TableDescription& table, std::vector<std::string>& found) : table_{table}, found_{found} {}

    void look_at(const StructLayout& layout) { look_into(layout, struct_name(*layout.type) + "::", 0); }

private:
    /// `base` is where the struct lies in the row's object, or in the optional or variant around it.
    void look_into(const StructLayout& layout, const std::string& prefix, std::ptrdiff_t base) {
        for (const MemberLayout& member : layout.members) {
            path_.push_back({layout.type, member.offset});
            look_at_member(member, prefix + name_of_member(member), base + member.offset);
            path_.pop_back();
        }
    }

    void look_at_member(const MemberLayout& member, const std::string& name, std::ptrdiff_t offset) {
        for (const TableDescription& child : table_.children) {
            if (path_ == MemberPath{child.collection->member}) {
                for (const LayoutOf inner : member.inner) {
                    MemberSearch{child, found_}.look_at(inner());
                }
                return;
            }
        }
        // A variant of empty structs has no column but its discriminator.
        bool is_entered = member.is_holder && std::ranges::any_of(table_.parts, [&](const Part& part) {
                              return part.discriminator && part.place.offset == offset;
                          });
        for (const ColumnDescription& column : table_.columns) {
            for (const Binding& binding : column.bindings) {
                if (binding.path == path_) {
                    return;
                }
                is_entered = is_entered || std::ranges::mismatch(path_, binding.path).in1 == path_.end();
            }
        }
        if (!is_entered) {
            found_.push_back(name);
            return;
        }
        for (const LayoutOf inner : member.inner) {
            look_into(inner(), name + '.', member.is_holder ? 0 : offset);
        }
    }

    const TableDescription& table_;
    std::vector<std::string>& found_;
    MemberPath path_;
};

}  // namespace

std::vector<std::string> unmapped_members(const Model& model, const std::vector<StructLayout>& roots) {
    std::vector<std::string> found;
    for (const StructLayout& layout : roots) {
        const auto root =
            std::ranges::find_if(model.roots(), [&](const TableDescription& one) { return *one.type == *layout.type; });
        if (root == model.roots().end()) {
            throw UsageError{
                fmt::format("Cannot look for unmapped members of {0}: the model has no entity<{0}>(). "
                            "Name only roots; their children are looked at too.",
                            struct_name(*layout.type))};
        }
        MemberSearch{*root, found}.look_at(layout);
    }
    return found;
}

}  // namespace holdfast::detail
