#pragma once

#include <holdfast/unitofwork/business_transaction.hpp>

namespace holdfast {

/// The current business transaction of this thread, so that domain code need not pass it around.
class Registry {
public:
    /// Makes `transaction` current while it lives, and then the one that was before. Destroy it on the same thread.
    class Scope {
    public:
        explicit Scope(BusinessTransaction& transaction) noexcept;
        Scope(const Scope&) = delete;
        Scope& operator=(const Scope&) = delete;
        ~Scope();

    private:
        BusinessTransaction* outer_;
    };

    /// Throws `UsageError` outside any `Scope`.
    static BusinessTransaction& current();
};

}  // namespace holdfast
