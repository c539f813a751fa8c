#pragma once

#include "model/relations.hpp"

#include <map>
#include <string>
#include <vector>

namespace holdfast::detail {

/// A column as a new table would have it.
struct PlannedColumn {
    ValueType type;
    std::string sql_type;
    bool required = false;
    bool identity = false;
    std::string default_sql{};
};

/// The tables, keys and relations that a model asks for. The model must outlive it.
class TablePlan {
public:
    explicit TablePlan(const Model& model);

    /// Parents come before their children, and writable mappings before read-only ones.
    const std::vector<const TableDescription*>& tables() const { return tables_; }

    /// All mappings of the same table. The first shapes it.
    const std::vector<const TableDescription*>& mappings_of(const TableDescription& table) const;
    bool shapes(const TableDescription* table) const { return mappings_of(*table).front() == table; }
    bool is_read_only(const TableDescription& table) const;

    /// Its link, and then its references.
    std::vector<Relation> relations_from(const TableDescription& table) const;

    /// The primary key comes first. A child's includes its link, unless its own children name it by its key alone.
    std::vector<Columns> unique_keys(const TableDescription& table) const;

    PlannedColumn column(const TableDescription& table, std::size_t index) const;

    /// Gives a column, and those that take their type from it, a type that the database already has.
    void fix_type(const ColumnDescription& column, std::string sql_type) { fixed_[&column] = std::move(sql_type); }

    /// With its indexes and, if `linked`, the foreign key of its link.
    std::string create_table(const TableDescription& table, bool linked) const;

    /// The clause for a link or a reference. Empty if either side is a table's second mapping.
    std::string foreign_key(const Relation& relation) const;

private:
    void gather(const Model& model, const TableDescription& table, const TableDescription& root);
    PlannedColumn typed_column(const TableDescription& table, std::size_t index, std::size_t steps) const;
    bool is_identity(const TableDescription& table, std::size_t index) const;

    std::vector<const TableDescription*> tables_;
    std::map<const TableDescription*, const TableDescription*> roots_;
    std::map<std::string, std::vector<const TableDescription*>> mappings_;
    std::vector<Relation> links_;
    std::vector<Relation> references_;
    std::map<const ColumnDescription*, std::string> fixed_;
};

/// As in CREATE TABLE.
std::string column_text(const std::string& name, const PlannedColumn& column);

std::string sql_type_name(const ValueType& type);
bool is_whole_number(const ValueType& type);
bool is_moment(const ValueType& type);

}  // namespace holdfast::detail
