#include "check/pg_dump.hpp"

#include "check/address.hpp"
#include "files/text.hpp"
#include "history/history.hpp"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

namespace holdfast::detail {
namespace {

using TemporaryFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

std::string content_of(const TemporaryFile& file) {
    if (std::fseek(file.get(), 0, SEEK_SET) != 0) {
        throw std::system_error{errno, std::generic_category(), "a temporary file"};
    }
    std::string content;
    std::array<char, 4096> piece{};
    while (const std::size_t size = std::fread(piece.data(), 1, piece.size(), file.get())) {
        content.append(piece.data(), size);
    }
    return content;
}

std::vector<char*> null_terminated(std::vector<std::string>& texts) {
    std::vector<char*> pointers;
    pointers.reserve(texts.size() + 1);
    for (std::string& text : texts) {
        pointers.push_back(text.data());
    }
    pointers.push_back(nullptr);
    return pointers;
}

/// What the program printed. Throws `std::runtime_error` with the cause if it failed.
std::string output_of(std::vector<std::string> arguments, std::vector<std::string> environment) {
    const TemporaryFile output{std::tmpfile(), std::fclose};
    const TemporaryFile errors{std::tmpfile(), std::fclose};
    if (!output || !errors) {
        throw std::system_error{errno, std::generic_category(), "a temporary file"};
    }
    posix_spawn_file_actions_t actions{};
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(output.get()), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(errors.get()), STDERR_FILENO);
    pid_t child = 0;
    const int refusal = posix_spawnp(&child, arguments.front().c_str(), &actions, nullptr,
                                     null_terminated(arguments).data(), null_terminated(environment).data());
    posix_spawn_file_actions_destroy(&actions);
    if (refusal != 0) {
        throw std::system_error{refusal, std::generic_category(), arguments.front()};
    }
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    if (status != 0) {
        const std::string said{trimmed(content_of(errors))};
        throw std::runtime_error{said.empty() ? arguments.front() + " failed" : said};
    }
    return content_of(output);
}

std::string pg_dump_program(const CheckRequest& request) {
    if (!request.options.pg_dump.empty()) {
        return request.options.pg_dump;
    }
    const int version = run_once(request.real, {"SHOW server_version_num"}).get<int>();
    const std::string debians = fmt::format("/usr/lib/postgresql/{}/bin/pg_dump", version / 10000);
    return access(debians.c_str(), X_OK) == 0 ? debians : "pg_dump";
}

}  // namespace

std::string dump_schema(const CheckRequest& request) {
    // Other users can see a command line, so the password goes in the environment.
    ServerAddress address{request.url};
    if (address.keywords.contains("sslpassword")) {
        throw UsageError{"Cannot pass sslpassword to pg_dump in secret. Put it in a connection service file."};
    }
    std::vector<std::string> environment;
    const auto password = address.keywords.extract("password");
    if (password) {
        environment.push_back("PGPASSWORD=" + password.mapped());
    }
    for (char** variable = environ; *variable != nullptr; ++variable) {
        if (!password || !std::string_view{*variable}.starts_with("PGPASSWORD=")) {
            environment.emplace_back(*variable);
        }
    }
    address.keywords.try_emplace("application_name", "holdfast");
    const std::string program = pg_dump_program(request);
    try {
        return output_of(
            {program, "--schema-only", "--encoding=UTF8", "--no-password", "--no-comments", "--no-security-labels",
             "--no-subscriptions", "--no-tablespaces", "--lock-wait-timeout=30000", "--dbname=" + address.str()},
            std::move(environment));
    } catch (const std::runtime_error& error) {
        request.stop_if_interrupted();
        throw MigrationError{
            fmt::format("Cannot copy the schema for the check: {}.\nIt takes the right to read every table, and a "
                        "pg_dump that is no older than the server. Install one, or name it with --pg-dump.",
                        error.what())};
    }
}

}  // namespace holdfast::detail
