#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace holdfast::detail {

/// One statement of a file. Its views are of the file's text.
struct SqlStatement {
    enum class Kind : std::uint8_t {
        ordinary,
        setting,  ///< Changes only the session.
        begin,
        commit,
        rollback,
        copy,        ///< `COPY ... FROM stdin`.
        standalone,  ///< Cannot run in a transaction.
        concurrent,  ///< Cannot either, lets other queries go on while it waits, and can fail halfway.
        procedural,  ///< Outside a transaction it may commit as it goes.
    };

    std::string_view text{};
    std::size_t offset = 0;
    Kind kind = Kind::ordinary;
    bool may_change_settings = false;  ///< Those that the runner relies on: `lock_timeout` and `client_encoding`.
    bool needs_transaction = false;    ///< Alone it fails or does nothing, as SET LOCAL.
    bool accepted = false;             ///< A comment accepts what a check finds in it.
    std::string_view copy_data{};
    std::string_view index{};      ///< The name that a CREATE INDEX gives, as written.
    std::string_view table{};      ///< The table that it is on.
    std::string_view new_label{};  ///< The value that it adds to an enum, as written.

    bool opens_block() const { return kind == Kind::begin; }
    bool ends_block() const { return kind == Kind::commit || kind == Kind::rollback; }
    bool controls_transaction() const { return opens_block() || ends_block(); }
    bool refuses_transaction() const { return kind == Kind::standalone || kind == Kind::concurrent; }
};

}  // namespace holdfast::detail
