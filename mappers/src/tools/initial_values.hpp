#pragma once

#include <holdfast/mappers/model.hpp>

#include <map>
#include <string>

namespace holdfast::detail {

using InitialValues = std::map<const ColumnDescription*, std::string>;

/// What an object that was just made would store in each column. NULLs, and values that cannot be stored, are left out.
InitialValues initial_values(const Model& model);

}  // namespace holdfast::detail
