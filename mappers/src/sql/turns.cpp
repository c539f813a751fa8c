#include "sql/turns.hpp"

#include <fmt/core.h>

namespace holdfast::detail {

std::string turn_sql(const Tuples& keys, bool writes) {
    const Table& table = keys.table;
    const std::string key = listed(keys.terms(table.identity));
    constexpr std::int32_t turn_class = 0x4846544e;  // "HFTN"
    const Column& first = table.columns[table.identity.front()];
    const std::string hash = table.identity.size() == 1 && first.kind == Kind::integer
                                 ? fmt::format("hashint8({})", key)
                                 : fmt::format("hashtext(ROW({})::text)", key);
    return fmt::format("pg_advisory_xact_lock{}({}, {} # '{}'::oid::int4)", writes ? "" : "_shared", turn_class, hash,
                       table.gate.oid);
}

}  // namespace holdfast::detail
