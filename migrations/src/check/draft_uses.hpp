#pragma once

#include "check/request.hpp"

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>

namespace holdfast::detail {

/// How many of the real database's suspended drafts hold each column. They are read when first asked for.
class DraftUses {
public:
    explicit DraftUses(const CheckRequest& request) : request_{&request} {}

    /// `table` has its schema. With no `column`, the drafts that hold any of its columns.
    std::size_t count(const std::string& table, const std::string& column);

private:
    const CheckRequest* request_;
    std::optional<std::map<std::pair<std::string, std::string>, std::size_t>> counts_;
};

}  // namespace holdfast::detail
