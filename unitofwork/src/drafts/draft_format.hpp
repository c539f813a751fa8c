#pragma once

// A draft's content: a line of JSON for the whole, then one for each aggregate. It names tables and columns, never C++
// types.

#include "tracking/context.hpp"

#include <string>
#include <string_view>

namespace holdfast::detail {

inline constexpr int draft_format = 1;

/// The same content, of work that a process which knows only the first format would take for something else.
inline constexpr int guarded_draft_format = 2;
int format_for(const Work& work);

/// Throws `ValueError` for text that is not UTF-8.
std::string write_draft(const Work& work);

/// Fills the context's work. Columns that the draft lacks are loaded, and edits in columns that the model lacks become
/// clashes. Throws `ValueError` if the content is malformed or names a table that is not mapped.
void read_draft(Context& context, std::string_view content);

}  // namespace holdfast::detail
