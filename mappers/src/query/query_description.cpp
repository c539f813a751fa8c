#include <holdfast/mappers/detail/query_description.hpp>

#include <algorithm>

namespace holdfast::detail {

Predicate combine(Test test, Predicate left, Predicate right) {
    // Kept flat, so that a condition built in a loop does not nest as deep as the loop is long.
    if (left.test != test) {
        Predicate first = std::move(left);
        left = {.test = test};
        left.operands.push_back(std::move(first));
    }
    left.operands.push_back(std::move(right));
    return left;
}

Predicate negation(Predicate operand) {
    Predicate negated{.test = Test::negation};
    negated.operands.push_back(std::move(operand));
    return negated;
}

Predicate comparison(Test test, MemberPath member, Value value) {
    if (!value) {
        return test == Test::equal ? Predicate{Test::is_null, std::move(member)} : Predicate{Test::any_of};
    }
    return {.test = test, .member = std::move(member), .values = {std::move(*value)}};
}

Predicate membership(MemberPath member, std::vector<Value> values) {
    Predicate listed{Test::one_of, member};
    const std::size_t nulls = std::erase(values, std::nullopt);
    for (Value& value : values) {
        listed.values.push_back(std::move(*value));
    }
    return nulls == 0 ? listed : combine(Test::any_of, std::move(listed), {Test::is_null, std::move(member)});
}

std::string containing(std::string_view text) {
    std::string pattern = "%";
    for (const char letter : text) {
        if (letter == '%' || letter == '_' || letter == '\\') {
            pattern += '\\';
        }
        pattern += letter;
    }
    return pattern + '%';
}

}  // namespace holdfast::detail
