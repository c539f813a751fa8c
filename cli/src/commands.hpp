#pragma once

#include "command.hpp"

// Each of these has a source file of its own.
namespace holdfast::cli {

Command drafts_command();
Command locks_command();
Command migrate_command();
Command scaffold_command();

}  // namespace holdfast::cli
