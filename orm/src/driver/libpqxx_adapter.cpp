#include "driver/libpqxx_adapter.hpp"

#include <holdfast/orm/pqxx.hpp>

#include "driver/failure.hpp"
#include "driver/session.hpp"

#include <fmt/core.h>

#include <utility>

namespace holdfast::detail {

#if PQXX_VERSION_MAJOR < 7

namespace {

/// Gives libpqxx 6 a connection that is already open, once, so that it can never reconnect in mid-transaction.
class Adopt final : public pqxx::connectionpolicy {
public:
    Adopt(pg_conn* open, bool& owned) : connectionpolicy{""}, open_{open}, owned_{&owned} {}

    handle do_startconnect(handle current) override {
        return current != nullptr ? current : std::exchange(open_, nullptr);
    }

    handle do_disconnect(handle current) noexcept override {
        *owned_ = false;
        return connectionpolicy::do_disconnect(current);
    }

private:
    pg_conn* open_;
    bool* owned_;
};

class AdoptedConnection final : public pqxx::connection_base {
public:
    explicit AdoptedConnection(Adopt& policy) : connection_base{policy} {
        init();
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
        inhibit_reactivation(true);
#pragma GCC diagnostic pop
    }
    AdoptedConnection(const AdoptedConnection&) = delete;
    AdoptedConnection& operator=(const AdoptedConnection&) = delete;
    ~AdoptedConnection() {
        close();
    }
};

}  // namespace

struct PqxxOwner::Link {
    explicit Link(pg_conn* open) : policy{open, owned}, connection{policy} {}

    bool owned = true;
    Adopt policy;
    AdoptedConnection connection;
};

#else

struct PqxxOwner::Link {
    explicit Link(pg_conn* open) : connection{pqxx::connection::seize_raw_connection(open)} {}

    bool owned = true;
    pqxx::connection connection;
};

#endif

PqxxOwner::PqxxOwner(pg_conn* open) : link_{std::make_unique<Link>(open)} {}

PqxxOwner::~PqxxOwner() = default;

bool PqxxOwner::owns() const noexcept {
    return link_->owned;
}

void PqxxOwner::lend(const std::function<void(pqxx::transaction_base&)>& work) {
    try {
        pqxx::nontransaction inside{link_->connection};
        work(inside);
    } catch (const pqxx::broken_connection& error) {
        std::rethrow_exception(lost_connection(error.what()).error);
    } catch (const pqxx::sql_error& error) {
        const std::string message = error.what();
        std::rethrow_exception(server_failure({.sqlstate = std::string{error.sqlstate()},
                                               .server_message = message.substr(0, message.find('\n')),
                                               .detail = message})
                                   .error);
    }
}

}  // namespace holdfast::detail

namespace holdfast {

void with_pqxx(SystemTransaction& transaction, const std::function<void(pqxx::transaction_base&)>& work) {
    detail::Session& session = transaction.connection().session();
    session.may_have_changed();
    session.wire().lend(work);
}

}  // namespace holdfast
