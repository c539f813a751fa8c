#pragma once

#include "files/migration.hpp"

#include <string>
#include <string_view>

namespace holdfast::detail {

/// What a file's name says about it.
struct FileName {
    enum class Role { unrelated, up, down, flyway_settings, refused };

    Role role = Role::unrelated;
    std::string id{};
    Form form = Form::plain;  ///< `plain` may yet turn out to be dbmate or goose.
    std::string refusal{};    ///< A cause and a remedy.
    std::string copy_of{};    ///< If there is a file of this name, this one is a copy of it and no migration.
};

inline constexpr std::string_view flyway_settings_suffix = ".conf";

/// `path` is relative to the migration folder, with `/` between its parts.
FileName read_file_name(std::string_view path);

/// Whether more digits follow the leading number, as in `1.2_x.sql` or `2024-01-31_x.sql`. Only dbmate reads those.
bool has_broken_number(std::string_view name);

}  // namespace holdfast::detail
