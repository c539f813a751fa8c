#include "json/values.hpp"

#include <holdfast/orm/errors.hpp>

#include <algorithm>
#include <cmath>

namespace holdfast::detail {
namespace {

/// nlohmann parses any depth, but prints and copies by recursion.
constexpr int deepest_json = 200;

bool is_deeper_than(const nlohmann::json& json, int depth) {
    return json.is_structured() &&
           (depth == 0 || std::any_of(json.begin(), json.end(),
                                      [&](const nlohmann::json& inner) { return is_deeper_than(inner, depth - 1); }));
}

/// As in RFC 3339. Infinities and years that it lacks stay as PostgreSQL spells them.
std::string iso_timestamp(std::string text) {
    constexpr std::size_t date_size = 10;
    if (text.find(' ') == date_size && text.rfind(' ') == date_size) {
        text[date_size] = 'T';
        if (text.ends_with("+00")) {
            text.replace(text.rfind('+'), std::string::npos, "Z");
        }
    }
    return text;
}

std::string scalar_of_json(const nlohmann::json& json, Family family) {
    const auto require = [](bool met, const char* expected) {
        if (!met) {
            throw ValueError{std::string{"it must be "} + expected + "."};
        }
    };
    switch (family) {
        case Family::boolean:
            require(json.is_boolean(), "true or false");
            return *to_value(json.get<bool>());
        case Family::int16:
        case Family::int32:
        case Family::int64:
            require(json.is_number_integer(), "a whole number");
            break;
        case Family::float32:
        case Family::float64:
            require(json.is_number() || json == "NaN" || json == "Infinity" || json == "-Infinity", "a number");
            return json.is_string() ? json.get<std::string>() : *to_value(json.get<double>());
        case Family::decimal:
            require(json.is_string() || json.is_number_integer(),
                    R"(a string such as "12.50", so that it stays exact)");
            break;
        case Family::json:
            try {
                return json.dump();
            } catch (const nlohmann::json::type_error&) {
                throw ValueError{"it must be valid UTF-8."};
            }
        default:
            require(json.is_string(), "a string");
    }
    return json.is_string() ? json.get<std::string>() : json.dump();
}

}  // namespace

nlohmann::json json_of_value(const Value& value, ValueType type) {
    if (!value) {
        return nullptr;
    }
    if (type.array) {
        const bool slices = value->starts_with("{{");
        nlohmann::json list = nlohmann::json::array();
        for (const Value& part : parse_array(*value, slices ? ArrayOf::slices : ArrayOf::elements)) {
            list.push_back(json_of_value(part, {.family = type.family, .array = slices}));
        }
        return list;
    }
    switch (type.family) {
        case Family::boolean:
            return from_value<bool>(value);
        case Family::int16:
        case Family::int32:
        case Family::int64:
            return from_value<std::int64_t>(value);
        case Family::float32:
        case Family::float64: {
            const auto number = from_value<double>(value);
            return std::isfinite(number) ? nlohmann::json(number) : nlohmann::json(*value);
        }
        case Family::json:
            if (nlohmann::json parsed = nlohmann::json::parse(*value, nullptr, false); !parsed.is_discarded()) {
                return parsed;
            }
            throw ValueError{"it holds text that is not JSON, or a number beyond a double's range."};
        case Family::timestamp:
        case Family::local_timestamp:
            return iso_timestamp(*value);
        default:
            return *value;
    }
}

Value value_of_json(const nlohmann::json& json, ValueType type) {
    if (is_deeper_than(json, deepest_json)) {
        throw ValueError{"it is nested more than " + std::to_string(deepest_json) + " deep."};
    }
    if (json.is_null() && (type.nullable || type.array || type.family != Family::json)) {
        return std::nullopt;
    }
    if (!type.array) {
        return scalar_of_json(json, type.family);
    }
    if (!json.is_array()) {
        throw ValueError{"it must be an array."};
    }
    ArrayLiteral literal;
    for (const nlohmann::json& part : json) {
        if (part.is_array() && type.family != Family::json) {
            literal.add_slice(value_of_json(part, type));
        } else {
            literal.add(value_of_json(part, {.family = type.family}));
        }
    }
    return std::move(literal).finish();
}

}  // namespace holdfast::detail
