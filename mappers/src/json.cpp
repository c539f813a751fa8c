#include <holdfast/mappers/json.hpp>
#include "json/applying.hpp"
#include "json/fields.hpp"
#include "json/writing.hpp"
#include "live_schema.hpp"

namespace holdfast::detail {
namespace {

const Table& root_for_json(const Reader& db, const std::type_info& type) {
    const Table& root = db.live_schema().current().root(type);
    require_distinct_fields(root);
    return root;
}

}  // namespace

nlohmann::json write_json(const Reader& db, const std::type_info& type, const void* object) {
    return json_of_object(root_for_json(db, type), object);
}

void read_json(const Reader& db, const std::type_info& type, void* object, JsonTarget target,
               const nlohmann::json& json, const AllowedFields& allowed) {
    const Table& root = root_for_json(db, type);
    (target == JsonTarget::fresh ? apply_to_new : apply_to_existing)(root, object, json, {root, allowed.names});
}

}  // namespace holdfast::detail
