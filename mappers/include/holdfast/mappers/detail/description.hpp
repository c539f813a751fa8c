#pragma once

// A model as plain data, before it has met a database.

#include <holdfast/mappers/detail/members.hpp>
#include <holdfast/mappers/locking.hpp>
#include <holdfast/mappers/names.hpp>

#include <chrono>
#include <cstddef>
#include <functional>
#include <list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace holdfast::detail {

/// Where something lies: at an offset in the row's object, or in one of its parts.
struct Place {
    std::optional<std::size_t> part{};
    std::ptrdiff_t offset = 0;
};

/// An embedded value that may be absent: an optional, or one alternative of a variant.
struct Part {
    Place place;
    const HolderAccess* access;
    std::optional<std::size_t> discriminator{};  ///< For a variant: the column, and its value for this alternative.
    std::string label{};
};

struct Binding {
    Place place;
    const ValueAccess* access;
    MemberPath path;
};

enum class Role {
    data,
    defaulted,
    counter,
    discriminator,
    position,
    deletion,  ///< The mark of soft deletion.
    version,
    created_by,
    created_at,
    modified_by,
    modified_at,
};

struct ColumnDescription {
    std::string name;
    Role role = Role::data;
    std::vector<Binding>
        bindings{};  ///< None for a column with no member; several only among a variant's alternatives.
    bool derived = false;
    bool outside_rules = false;  ///< A counter that no rule and no derived field reads.
    bool outside_history = false;
};

/// The user's functions get the value at `place`, unless that is absent.
struct Rule {
    Place place;
    std::string message;
    std::function<bool(const void*)> holds;
};

struct Derivation {
    Place place;
    std::size_t column;
    std::function<void(void*)> assign;
};

struct ReferenceDescription {
    const std::type_info* target;
    std::vector<MemberPath> members;
    bool locks = false;
};

/// How a parent holds the rows of a child table.
struct Collection {
    Member member;
    std::ptrdiff_t offset;
    const HolderAccess* access;
    bool single;
};

struct TableDescription {
    TableName name;
    const std::type_info* type;
    std::vector<ColumnDescription> columns{};
    std::vector<std::size_t> key{};
    std::optional<std::size_t> tenant{};  ///< It leads a root's key, and a child's link.
    std::vector<Part> parts{};
    std::vector<ReferenceDescription> references{};
    std::list<TableDescription> children{};
    std::vector<Rule> rules{};
    std::vector<Derivation> derivations{};

    std::optional<Collection> collection{};  ///< These two are for a child.
    std::vector<std::size_t> link{};

    Object (*create)() = nullptr;  ///< The rest is for a root.
    Locking locking = Locking::optimistic;
    std::optional<std::chrono::milliseconds> lease{};
    bool immutable = false;
    bool read_only = false;
    bool keyless = false;
    bool history = false;
    std::vector<std::size_t> reservable{};  ///< Among its counters.
    std::vector<std::vector<MemberPath>> scopes{};
};

/// Adds to one table's description, from the point of view of its object or of a value embedded in it.
class Describer {
public:
    explicit Describer(TableDescription& table) : table_{&table} {}

    void bind(Member member, std::ptrdiff_t offset, const ValueAccess& access, std::string_view column, Role role);
    void bind_key(Member member, std::ptrdiff_t offset, const ValueAccess& access, std::string_view column);
    std::size_t column(std::string_view name, Role role);
    void refer(const std::type_info& target, std::initializer_list<Member> members, bool locks);
    void rule(std::string_view message, std::function<bool(const void*)> holds);
    void derive(std::string_view column, std::function<void(void*)> assign);
    void keep_outside_rules(Member counter);
    void keep_outside_history(Member member);
    void tenant(std::string_view column);
    Describer embedded(Member member, std::ptrdiff_t offset) const;
    Describer part(Member member, std::ptrdiff_t offset, const HolderAccess& access);
    Describer alternative(Member member, std::ptrdiff_t offset, const HolderAccess& access, std::string_view column,
                          std::string_view label);
    Describer child(const Collection& collection, const std::type_info& type, const TableName& name,
                    const ColumnNames& link);

    /// The description, for what only a root can have. Throws `UsageError` naming `call` anywhere else.
    TableDescription& root(std::string_view call);

private:
    MemberPath path_to(Member member) const;

    TableDescription* table_;
    Place place_{};
    MemberPath path_{};
};

}  // namespace holdfast::detail
