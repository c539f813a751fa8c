#pragma once

namespace holdfast {

/// Which offline locks a business transaction takes on an entity without being asked.
enum class Locking {
    optimistic,       ///< None.
    exclusive_write,  ///< An exclusive lock to edit or remove.
    read_write,       ///< A shared lock to read, an exclusive one to edit or remove.
    exclusive_read,   ///< An exclusive lock for any use.
};

}  // namespace holdfast
