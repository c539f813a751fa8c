#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace holdfast {

/// A table or view, spelled as the catalog spells it and without SQL's quotes: `"orders"`, `"Sales.Order"`, or
/// `{"Sales", "a.b"}` for a name with a dot. With no schema it is looked up on the search path: at start-up,
/// and again for work whose settings or outer system transaction have another.
struct TableName {
    TableName(const char* dotted) : TableName{std::string{dotted}} {}
    TableName(const std::string& dotted);
    TableName(std::string_view schema_name, std::string_view table_name) : schema{schema_name}, table{table_name} {}

    std::string str() const { return schema.empty() ? table : schema + '.' + table; }

    std::string schema;
    std::string table;
};

/// One column, or several in braces.
struct ColumnNames {
    ColumnNames(const char* name) : names{name} {}
    ColumnNames(const std::string& name) : names{name} {}
    ColumnNames(std::initializer_list<std::string> several) : names{several} {}

    std::vector<std::string> names;
};

}  // namespace holdfast
