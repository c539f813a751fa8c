#include <holdfast/mappers/detail/query_description.hpp>

#include <holdfast/orm/errors.hpp>

#include <algorithm>
#include <iterator>

namespace holdfast::detail {

Expression::Expression(MemberPath path) : member{std::move(path)} {}
Expression::Expression(Operation own_operation, std::vector<Expression> own_operands, Value own_value)
    : operation{own_operation}, value{std::move(own_value)}, operands{std::move(own_operands)} {}
Expression::Expression(const Expression& other) = default;
Expression::Expression(Expression&& other) noexcept = default;
Expression& Expression::operator=(const Expression& other) = default;
Expression& Expression::operator=(Expression&& other) noexcept = default;
Expression::~Expression() = default;

// Not defaulted, since Clang 14 crashes on that for a type that holds itself.
bool Expression::operator==(const Expression& other) const {
    return operation == other.operation && member == other.member && route == other.route && name == other.name &&
           value == other.value && operands == other.operands;
}

struct Formula::Node {
    Node(Predicate own_head, std::vector<Formula> own_operands)
        : head{std::move(own_head)}, operands{std::move(own_operands)} {}
    Node(const Node&) = delete;
    Node& operator=(const Node&) = delete;

    /// A chain is as deep as the loop that built it is long, so the outermost node lets go of the others one by one.
    ~Node() {
        thread_local std::vector<Formula>* pending = nullptr;
        if (pending != nullptr) {
            std::ranges::move(operands, std::back_inserter(*pending));
            return;
        }
        for (pending = &operands; !operands.empty();) {
            const Formula last = std::move(operands.back());
            operands.pop_back();
        }
        pending = nullptr;
    }

    Predicate head;
    std::vector<Formula> operands;
};

Formula::Formula(Predicate head, std::vector<Formula> operands)
    : node_{std::make_shared<const Node>(std::move(head), std::move(operands))} {}

Predicate Formula::spell_out(int depth) const {
    constexpr int deepest = 1000;
    if (depth > deepest) {
        throw UsageError{
            "Cannot use a condition that is nested over 1,000 deep. Group its && and || terms, or use in()."};
    }
    Predicate whole = node_ ? node_->head : Predicate{};
    const bool is_list = whole.test == Test::all_of || whole.test == Test::any_of;
    std::vector<const Formula*> waiting;
    const auto queue_operands = [&](const Node& node) {
        std::transform(node.operands.rbegin(), node.operands.rend(), std::back_inserter(waiting),
                       [](const Formula& operand) { return &operand; });
    };
    if (node_) {
        queue_operands(*node_);
    }
    while (!waiting.empty()) {
        const Formula& next = *waiting.back();
        waiting.pop_back();
        if (is_list && next.node_ && next.node_->head.test == whole.test && !next.node_->operands.empty()) {
            queue_operands(*next.node_);
        } else {
            whole.operands.push_back(next.spell_out(depth + 1));
        }
    }
    return whole;
}

Formula joined(Test test, Formula left, Formula right) {
    return {{.test = test}, {std::move(left), std::move(right)}};
}

Predicate combine(Test test, Predicate left, Predicate right) {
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

Predicate comparison(Test test, const Expression& term, Value value) {
    if (!value) {
        return test == Test::equal ? Predicate{.test = Test::is_null, .terms = {term}} : Predicate{Test::any_of};
    }
    return {.test = test, .values = {std::move(*value)}, .terms = {term}};
}

Predicate comparison(Test test, const Expression& left, const Expression& right) {
    Predicate compared{.test = test, .terms = {left, right}};
    if (test != Test::equal) {
        return compared;
    }
    return combine(Test::any_of, std::move(compared),
                   combine(Test::all_of, comparison(test, left, std::nullopt), comparison(test, right, std::nullopt)));
}

Predicate membership(const Expression& term, std::vector<Value> values) {
    Predicate listed{.test = Test::one_of, .terms = {term}};
    const std::size_t nulls = std::erase(values, std::nullopt);
    for (Value& value : values) {
        listed.values.push_back(std::move(*value));
    }
    return nulls == 0 ? listed : combine(Test::any_of, std::move(listed), comparison(Test::equal, term, std::nullopt));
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
