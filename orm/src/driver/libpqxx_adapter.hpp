#pragma once

#include <functional>
#include <memory>

struct pg_conn;

namespace pqxx {
class transaction_base;
}

namespace holdfast::detail {

/// The libpqxx connection that owns an open `PGconn`. All that differs between libpqxx's versions is in here.
class PqxxOwner {
public:
    explicit PqxxOwner(pg_conn* open);
    PqxxOwner(const PqxxOwner&) = delete;
    PqxxOwner& operator=(const PqxxOwner&) = delete;
    ~PqxxOwner();

    /// Runs `work` inside whatever transaction is open, and turns libpqxx's errors into Holdfast's.
    void lend(const std::function<void(pqxx::transaction_base&)>& work);

    /// Whether libpqxx still has the `PGconn`: version 6 frees it when a statement finds the link broken.
    bool owns() const noexcept;

private:
    struct Link;
    std::unique_ptr<Link> link_;
};

}  // namespace holdfast::detail
