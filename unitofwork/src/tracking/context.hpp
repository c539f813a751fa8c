#pragma once

#include "tracking/work.hpp"

#include <holdfast/offline_locks/lock_manager.hpp>
#include <holdfast/unitofwork/options.hpp>
#include "schema.hpp"

#include <unistd.h>

#include <atomic>
#include <functional>
#include <memory>
#include <vector>

namespace holdfast::detail {

class Replica;

/// What all copies of a `Database` and all its transactions share.
struct Core {
    DatabaseOptions options;
    std::shared_ptr<Pool> pool;
    std::shared_ptr<const Schema> schema;
    LockManager locks;
    std::shared_ptr<Replica> replica;  ///< Null if there is none.
    mutable std::atomic<unsigned> writes{0};

    /// Mostly nothing; now and then, the statements that clear expired rows. For `Batch::afterwards`.
    std::vector<Statement> chores() const;
};

enum class Phase { open, suspended, committed, abandoned };

/// One business transaction in this process.
struct Context {
    std::shared_ptr<const Core> core;
    Source source;
    SystemTransaction* within = nullptr;
    Work work{};
    Phase phase = Phase::open;
    std::size_t grants = 0;                  ///< How many times locks have been taken.
    std::optional<std::string> unsettled{};  ///< The attempt at a commit that went out and got no answer.
    std::string draft_writer{};              ///< Kept, so that a suspend whose answer was lost can be repeated.
    std::vector<std::function<void(SystemTransaction&)>> during_commit{};
    std::vector<std::function<void()>> after_commit{};
    pid_t process = getpid();

    const Schema& schema() const { return *core->schema; }
    Executor& executor() const { return *source.executor; }

    /// Throws `UsageError` if the transaction has ended.
    void require_open() const;

    /// Draws the keys that new children lack.
    void fill_keys();

    /// An empty batch of Holdfast's own statements, at READ COMMITTED and with this transaction's settings.
    Batch batch() const { return {.options = {.settings = source.settings}, .keeps_session = true}; }
};

/// A source that works inside `transaction` without owning it.
Source source_within(SystemTransaction& transaction, Settings settings = {});

}  // namespace holdfast::detail
