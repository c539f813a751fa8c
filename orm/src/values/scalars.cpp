#include <holdfast/orm/value.hpp>

#include "forms.hpp"
#include "scanner.hpp"

#include <initializer_list>

namespace holdfast::detail {

namespace forms {

std::string print(bool value) {
    return value ? "t" : "f";
}

void parse(std::string_view text, bool& value) {
    const auto is_among = [word = trimmed(text)](std::initializer_list<std::string_view> words) {
        return std::any_of(words.begin(), words.end(), [&](std::string_view known) { return spells(word, known); });
    };
    value = is_among({"t", "true", "y", "yes", "on", "1"});
    if (!value && !is_among({"f", "false", "n", "no", "off", "0"})) {
        cannot_read("a boolean", "write true or false");
    }
}

std::string print(std::string_view value) {
    if (value.find('\0') != std::string_view::npos) {
        cannot_store("text", "it holds a NUL byte, which PostgreSQL's text types cannot. Use Bytes for binary data");
    }
    return std::string{value};
}

std::string print(const Json& value) {
    return print(std::string_view{value.text});
}

std::string print(const Decimal& value) {
    return value.str();
}

}  // namespace forms

template <class T, Family F, class Input>
std::string CompiledForm<T, F, Input>::encode(Input value) {
    return forms::print(value);
}

template <class T, Family F, class Input>
T CompiledForm<T, F, Input>::decode(std::string_view text) {
    if constexpr (OneOf<T, std::string, Decimal>) {
        return T{text};
    } else if constexpr (std::same_as<T, Json>) {
        return Json{std::string{text}};
    } else {
        T value{};
        forms::parse(text, value);
        return value;
    }
}

template struct CompiledForm<bool, Family::boolean>;
template struct CompiledForm<float, Family::float32>;
template struct CompiledForm<double, Family::float64>;
template struct CompiledForm<Decimal, Family::decimal>;
template struct CompiledForm<std::string, Family::text, std::string_view>;
template struct CompiledForm<Bytes, Family::bytes>;
template struct CompiledForm<Uuid, Family::uuid>;
template struct CompiledForm<Json, Family::json>;
template struct CompiledForm<Date, Family::date>;
template struct CompiledForm<std::chrono::year_month_day, Family::date>;
template struct CompiledForm<TimeOfDay, Family::time>;
template struct CompiledForm<Timestamp, Family::timestamp>;
template struct CompiledForm<LocalTimestamp, Family::local_timestamp>;
template struct CompiledForm<Interval, Family::interval>;

void throw_unexpected_null() {
    forms::cannot_read("NULL", "the C++ type has no empty state. Make it a std::optional");
}

void throw_unlabelled(long long enumerator) {
    forms::cannot_store("enumerator " + std::to_string(enumerator), "it has no label. Add one to its Codec");
}

void throw_unknown_label() {
    forms::cannot_read("an enum", "no enumerator has this label. Add it to the enum's Codec");
}

}  // namespace holdfast::detail
