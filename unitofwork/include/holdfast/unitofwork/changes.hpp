#pragma once

#include <holdfast/orm/decimal.hpp>
#include <holdfast/orm/reports.hpp>

#include <optional>
#include <string>
#include <vector>

namespace holdfast {

/// What a counter must lie within after the commit.
struct Bounds {
    std::optional<Decimal> at_least{};
    std::optional<Decimal> at_most{};
};

struct Adjustment {
    std::string column{};
    Decimal difference{};
    Bounds bounds{};
    Decimal reserved{};  ///< What the transaction has reserved. `difference` includes taking it.

    using Bound = detail::BoundMembers<&Adjustment::column, &Adjustment::difference, &Adjustment::bounds>;
};

/// What a commit would do to one aggregate.
struct PendingChange {
    Written::Action action = Written::Action::changed;
    std::string table{};
    std::string key{};
    std::vector<Difference> differences{};  ///< From `base` to `mine`.
    std::vector<Adjustment> adjustments{};
};

/// Something that `rebase` could not settle. Until it is, the object holds my side, and `commit` refuses.
struct Clash {
    enum class Kind {
        field,           ///< Both changed it. Needs `resolve`, like the next three.
        row,             ///< One changed a root or a child that the other removed, or both added it.
        order,           ///< Both reordered the same children.
        draft,           ///< The stored draft is no longer the one resumed. Only `keep_mine`, which replaces it.
        stale_read,      ///< A row that was read, or found missing, has changed. Needs `accept`, like the next two.
        stale_query,     ///< A query gives another answer, or can no longer be run.
        dropped_column,  ///< The draft had an edit in a column that is no longer mapped; `differences` has the value.
    };

    std::string id{};  ///< Letters and digits, to put in a form. It lasts through `suspend` and `resume`.
    Kind kind = Kind::field;
    std::string table{};  ///< With `key`, the aggregate.
    std::string key{};
    std::optional<std::string> changed_by{};
    std::optional<Timestamp> changed_at{};
    std::vector<Difference> differences{};  ///< Exactly one for `field`, `row` and `order`.

    bool needs_choice() const noexcept { return kind < Kind::stale_read; }
};

enum class Resolution { keep_mine, take_theirs };

}  // namespace holdfast
