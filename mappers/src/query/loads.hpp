#pragma once

#include <holdfast/mappers/detail/query_description.hpp>
#include <holdfast/mappers/reader.hpp>
#include "rows/record.hpp"

#include <span>
#include <string>
#include <vector>

namespace holdfast::detail {

struct LoadedRows {
    const Table* table;
    std::vector<Record> records;
};

/// Loads aggregates, and those that they refer to, by one statement. That makes it one snapshot at any isolation level.
class Load {
public:
    /// `with` names the references to follow: members of the aggregate, or of one reached earlier in the list.
    Load(const Table& table, std::span<const std::string> keys, const std::vector<MemberPath>& with = {},
         Sight sight = Sight::live);
    Load(const Table& table, const QueryDescription& bound, const std::vector<MemberPath>& with = {});

    const Statement& statement() const noexcept { return statement_; }

    /// The aggregates asked for, in the query's order, and then those of each reference.
    std::vector<LoadedRows> read(const Result& result) const;

private:
    std::shared_ptr<const LoadLayout> layout_;
    Statement statement_;
};

/// The keys in a result whose columns are the table's identity.
std::vector<std::string> read_keys(const Table& table, const Result& result);

/// Runs Holdfast's own read-only statements in one snapshot.
std::vector<Result> run_reads(const Source& source, std::vector<Statement> statements);

Result run_read(const Source& source, Statement statement);

}  // namespace holdfast::detail
