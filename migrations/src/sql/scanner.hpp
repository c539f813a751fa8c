#pragma once

#include "files/migration.hpp"

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

namespace holdfast::detail {

/// The tokens and comments of a part of a file, as PostgreSQL's own scanner cuts them.
///
/// That scanner takes a whole string and fails on all of it if any of it is not SQL, as COPY data is not. So it is
/// shown a small window at a time, and what it cannot read counts only once the reader gets there.
class Scanner {
public:
    Scanner(const SourceFile& file, std::string_view part) : file_{&file}, part_{part}, unscanned_{part} {}

    /// A view of the file's text; empty at the end. Throws `MigrationError` for what is not a token.
    std::optional<std::string_view> next();

    /// The text of the part that follows `token`.
    std::string_view after(std::string_view token) const;

    /// Goes on at `rest`, an end of the part, and so passes over text that is not SQL.
    void continue_at(std::string_view rest);

    /// Whether `\'` is a quote in any string, as with `standard_conforming_strings` off. Follow it with `continue_at`.
    void set_backslash_escapes(bool on) { backslash_escapes_ = on; }

private:
    void scan_window();

    const SourceFile* file_;
    std::string_view part_;
    std::string_view unscanned_;
    std::vector<std::string_view> tokens_;
    std::size_t taken_ = 0;
    bool backslash_escapes_ = false;
};

}  // namespace holdfast::detail
