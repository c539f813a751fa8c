#include <holdfast/testing/environment.hpp>
#include <holdfast/testing/plain_connection.hpp>
#include <holdfast/testing/postgres_server.hpp>
#include <holdfast/testing/wait.hpp>

#include <libpq-fe.h>

#include <stdexcept>

namespace holdfast::testing {

PostgresServer::PostgresServer(Options options)
    : settings_{std::move(options.settings)}, port_{std::to_string(options.port)} {
    settings_.push_back("port=" + port_);
    if (!options.access_rules.empty()) {
        settings_.push_back("hba_file=" + folder_.write("pg_hba.conf", options.access_rules));
    }
    if (options.replica_of != nullptr) {
        const Finished copy =
            run_command({{postgres_program("pg_basebackup"), "--dbname", options.replica_of->url(), "--pgdata",
                          host() + "/data", "--write-recovery-conf", "--checkpoint=fast", "--no-sync"}});
        if (copy.exit_code != 0) {
            throw std::runtime_error{"Cannot copy the primary: " + copy.errors};
        }
    }
    start();
}

PostgresServer::~PostgresServer() {
    crash();
}

std::string PostgresServer::url() const {
    return "postgresql:///postgres?host=" + host() + "&port=" + port_ + "&user=postgres";
}

void PostgresServer::start() {
    if (parent_.joinable()) {
        return;
    }
    Command command{{HOLDFAST_SOURCE_DIR "/cmake/postgres.sh", host(), host() + "/data", "--fsync=off"}};
    for (const std::string& setting : settings_) {
        command.arguments.push_back("--" + setting);
    }
    std::packaged_task<void()> launch{[&] { process_.emplace(command); }};
    std::future<void> launched = launch.get_future();
    ended_ = {};
    parent_ = std::thread{[launch = std::move(launch), ended = ended_.get_future()]() mutable {
        launch();
        ended.wait();
    }};
    try {
        launched.get();
        wait_until("PostgreSQL takes connections", [&] {
            if (!process_->running()) {
                throw std::runtime_error{"PostgreSQL did not start: " + log()};
            }
            return PQping(url().c_str()) == PQPING_OK;
        });
    } catch (...) {
        crash();
        throw;
    }
}

void PostgresServer::end(int signal) {
    if (process_) {
        process_->signal(signal);
        process_->wait();
    }
    if (parent_.joinable()) {
        ended_.set_value();
        parent_.join();
    }
}

void PostgresServer::stop() {
    end(SIGINT);
}

void PostgresServer::crash() {
    end(SIGQUIT);
}

void PostgresServer::restart() {
    stop();
    start();
}

void PostgresServer::promote() const {
    if (PlainConnection{url()}.value("SELECT pg_promote()") != "t") {
        throw std::runtime_error{"The standby was not promoted: " + log()};
    }
}

std::string PostgresServer::log() const {
    return process_->errors();
}

std::string postgres_program(const std::string& name) {
    return required_variable("HOLDFAST_PG_BIN") + "/" + name;
}

}  // namespace holdfast::testing
