#pragma once

#include "check/request.hpp"

#include <set>
#include <string>

namespace holdfast::detail {

/// An empty database for as long as this lives: a new one beside the real one, or the one that the options name.
class ScratchDatabase {
public:
    /// Throws `MigrationError` if none can be made, or if the given one is the real one, is in use or is not empty.
    explicit ScratchDatabase(const CheckRequest& request);
    ScratchDatabase(const ScratchDatabase&) = delete;
    ScratchDatabase& operator=(const ScratchDatabase&) = delete;
    ~ScratchDatabase();

    const std::string& url() const noexcept { return url_; }

private:
    void create();
    void borrow();
    void empty();

    const CheckRequest* request_;
    std::string url_;
    Connection keeper_;  // shows other checks that the database is in use
    std::string made_;
    std::set<std::string> found_;  // the schemas and extensions that a borrowed one came with
};

}  // namespace holdfast::detail
