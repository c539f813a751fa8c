#pragma once

namespace holdfast::detail {

/// Which rows of a table with soft deletion a statement reaches. It makes no difference to any other table.
enum class Sight { live, deleted, all };

}  // namespace holdfast::detail
