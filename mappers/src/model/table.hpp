#pragma once

// A model's tables, joined with what the catalog says of them.

#include <holdfast/mappers/detail/description.hpp>
#include "model/catalog.hpp"
#include "model/lists.hpp"
#include "model/shape_cache.hpp"

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace holdfast::detail {

/// The column types that need treatment of their own.
enum class Kind {
    integer,
    decimal,
    floating,
    boolean,
    text,
    padded_text,
    uuid,
    date,
    timestamp,
    local_timestamp,
    other
};

struct Column : ColumnDescription {
    CatalogColumn catalog{};
    std::string quoted{};
    std::string cast{};      ///< The type that its values are sent as.
    std::string row_type{};  ///< Set if the role may not name that type: the quoted table, which has a field of it.
    std::string unset{};     ///< What the member of a drawn key holds until it is given a value.
    Kind kind = Kind::other;
    bool money = false;           ///< It is stored as money and handled as numeric, which `catalog.type` then says.
    bool zoned = false;           ///< A range of timestamps, whose text shows the session's time zone.
    bool drawn = false;           ///< A key that comes from a sequence or another default.
    bool computed = false;        ///< Only the database sets it.
    bool stored_as_sent = false;  ///< The server neither rounds nor respells it, so it need not be read back.
    bool constrained = false;     ///< Changing it can touch a key or an exclusion constraint, and so other rows.

    /// Set by Holdfast or the database, whatever its member holds.
    bool managed() const { return computed || role >= Role::position; }

    /// Each key that is drawn for it is a new one.
    bool drawn_afresh() const { return drawn && (!catalog.sequence.empty() || catalog.volatile_default); }
};

struct LoadLayout;
struct Table;

struct Reference {
    const Table* table;
    Columns columns;
    const Table* target;
    std::vector<MemberPath> members;

    /// Whether a subtype shares one of the columns and means something else by it.
    bool is_ambiguous() const;
};

/// What ordering writes needs to know of a foreign key or a unique key.
struct Constraint {
    std::string settable;  ///< What SET CONSTRAINTS calls it.
    Columns columns;
    bool deferrable = false;
    bool deferred = false;
    const Table* target = nullptr;  ///< The rest is for a foreign key.
    Columns target_columns{};
    bool acts = false;  ///< It cascades or sets a value, which happens at once even if it is deferred.
    bool exact = true;  ///< It joins these very tables, and not a partition of one, or what lies under a view.
};

/// A way by which the database, on its own, would change rows of another aggregate.
struct Cascade {
    std::string constraint;  ///< The first key on the way.
    bool on_delete = false;
    Columns on_update{};
    std::string reached{};      ///< The mapped table.
    std::uint32_t counted = 0;  ///< The table or partition in which the changed rows lie.
    bool deletes = false;       ///< Otherwise it updates them.
    bool direct = false;        ///< There is only one key on the way.
    bool returns = false;       ///< They lie in the table that is written.
    bool screened = false;      ///< One of its two tables has row security, which may or may not apply to the role.
    std::string join{};         ///< SQL from a row `t` to those that it reaches. Empty if no join can tell.
};

/// What keeps a table's rows still while a commit checks them; see `docs/guarantees.md`.
struct Gate {
    std::string table;  ///< Quoted. Gates are taken in this order.
    std::uint32_t oid = 0;

    friend auto operator<=>(const Gate&, const Gate&) = default;
};

struct Table {
    const TableDescription* description = nullptr;
    std::size_t index = 0;    ///< Among the schema's tables.
    std::string name{};       ///< As the model has it; for reports.
    std::string qualified{};  ///< `schema.table`; for lock names, drafts and the order of locking.
    std::string quoted{};
    std::vector<Column> columns{};
    Columns identity{};  ///< Tells a row from all others in the table.
    Gate gate{};
    std::string mark{};  ///< Of its definition; see `model/marks.hpp`.
    bool has_triggers = false;
    bool has_rules = false;
    bool row_security = false;
    bool plain = false;  ///< No trigger, rule, policy or partition can make a write miss its one row.
    bool is_view = false;
    bool only = false;             ///< The rows of the tables that inherit from it are not its own.
    bool decides_inserts = false;  ///< A new row may be stored with other values, and even another key.
    bool key_enforced = true;      ///< The database is known to refuse a second row with the same identity.
    bool may_repeat = false;       ///< It is a set of links with no unique index. Equal rows count as one.

    const Table* root = nullptr;
    const Table* parent = nullptr;
    std::vector<const Table*> children{};
    Columns parent_columns{};  ///< The parent's columns that `description->link` repeats.
    std::vector<Reference> references{};
    std::vector<const Reference*> referrers{};  ///< The references to it.

    std::vector<Reference> checked_references{};  ///< In its own columns; see `write/references.hpp`.
    std::vector<Constraint> uniques{};
    std::vector<Constraint> foreign_keys{};
    std::vector<Cascade> cascades{};
    std::size_t rank = 0;  ///< Higher than that of the tables it refers to, cycles aside.

    bool read_only = false;  ///< The rest is for a root.
    bool lockable = false;   ///< It is writable, and is a table or a view so simple that its rows can be locked.
    std::optional<Reference> lock_owner{};
    std::optional<std::size_t> deletion{};  ///< The column that marks a removed row.
    std::vector<Gate> gates{};        ///< Those that keep its rows still: its own, or those of the tables under it.
    std::vector<Gate> outer_gates{};  ///< Only ever passed: those of tables that show its rows but do not write them.

    /// Some role has turned out to read rows here that it may not lock, so gates stand in for share locks.
    mutable std::atomic<bool> locks_refused{false};
    std::vector<Columns> scopes{};            ///< Its writers pass their gates.
    bool scopes_hold = false;                 ///< So do all other writers, and a check may rely on that.
    std::vector<std::string> unmet_duties{};  ///< See `model/duties.hpp`.
    std::vector<std::string> unrecorded_duties{};

    ShapeCache<std::string> texts{};
    ShapeCache<std::shared_ptr<const LoadLayout>> loads{};

    const Columns& link() const { return description->link; }

    /// Whether a policy, its own or one under the view, can make a lock pass by a row that a load shows.
    bool may_hide_from_locks() const { return row_security || is_view; }

    bool divided_by_tenant_alone() const { return description->tenant && scopes.size() == 1; }
    std::optional<std::size_t> with_role(Role role) const;
    std::optional<std::size_t> named(std::string_view column) const;
    std::optional<std::size_t> bound_to(const MemberPath& member) const;

    /// Throws `UsageError` if it is keyless.
    void require_key(std::string_view attempt) const;

    /// Like `bound_to`, but throws `UsageError`.
    std::size_t require(const MemberPath& member) const;

    /// This table and all below it, each before its children.
    std::vector<const Table*> family() const;
};

/// As the source spells it; for messages.
std::string type_name(const std::type_info& type);

inline Columns all_columns(const Table& table) {
    return first_columns(table.columns.size());
}

}  // namespace holdfast::detail
