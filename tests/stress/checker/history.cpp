#include "history.hpp"

#include <sstream>
#include <stdexcept>
#include <type_traits>

namespace stress {
namespace {

/// Gives the fields of each record to a `LineWriter` or a `LineReader`, so that the two cannot disagree.
template <class Line, class Record>
void visit_fields(Line& line, Record& record) {
    using Plain = std::remove_const_t<Record>;
    if constexpr (std::is_same_v<Plain, Attempt>) {
        line(record.id, record.work, record.branch, record.journaled, record.sent, record.observations, record.effects,
             record.holds, record.began, record.doom, record.message);
    } else if constexpr (std::is_same_v<Plain, Observation>) {
        line(record.question, record.table, record.argument, record.answer);
    } else if constexpr (std::is_same_v<Plain, Effect>) {
        line(record.kind, record.id.table, record.id.key, record.row.kind, record.row.amount, record.row.parts,
             record.row.version, record.base.kind, record.base.amount, record.base.parts, record.under);
    } else if constexpr (std::is_same_v<Plain, RowId>) {
        line(record.table, record.key);
    } else if constexpr (std::is_same_v<Plain, Hold>) {
        line(record.id.table, record.id.key, record.from, record.until, record.shared, record.reserved);
    } else {
        line(record.first, record.second);
    }
}

template <class T>
concept Word = std::is_arithmetic_v<T> || std::is_same_v<T, std::string>;

struct LineWriter {
    std::ostringstream text;

    template <class... Fields>
    void operator()(const Fields&... fields) {
        (write(fields), ...);
    }

    template <class T>
    void write(const T& field) {
        if constexpr (Word<T>) {
            text << field << ' ';
        } else if constexpr (std::is_enum_v<T>) {
            write(static_cast<int>(field));
        } else {
            write(field.size());
            for (const auto& element : field) {
                visit_fields(*this, element);
            }
        }
    }
};

struct LineReader {
    std::istringstream text;

    template <class... Fields>
    void operator()(Fields&... fields) {
        (read(fields), ...);
    }

    template <class T>
    T next() {
        T field{};
        read(field);
        return field;
    }

    template <class T>
    void read(T& field) {
        if constexpr (Word<T>) {
            if (!(text >> field)) {
                throw std::runtime_error{"Cannot read this line of a client's log: " + text.str()};
            }
        } else if constexpr (std::is_enum_v<T>) {
            field = static_cast<T>(next<int>());
        } else {
            for (int left = next<int>(); left > 0; --left) {
                std::conditional_t<std::is_same_v<T, std::map<int, int>>, std::pair<int, int>, typename T::value_type>
                    element;
                visit_fields(*this, element);
                field.insert(field.end(), std::move(element));
            }
        }
    }
};

}  // namespace

std::string describe(const Row* row) {
    if (row == nullptr) {
        return "missing";
    }
    std::string text = std::to_string(row->kind) + "," + std::to_string(row->amount);
    for (const auto& [part, quantity] : row->parts) {
        text += "," + std::to_string(part) + ":" + std::to_string(quantity);
    }
    return text;
}

std::string describe(const std::vector<std::int64_t>& keys) {
    std::string text = "[";
    for (const std::int64_t key : keys) {
        text += (text.size() > 1 ? "," : "") + std::to_string(key);
    }
    return text + "]";
}

std::string intent_line(const Attempt& attempt) {
    LineWriter line;
    line('I');
    visit_fields(line, attempt);
    return line.text.str() + "\n";
}

std::string verdict_line(const Attempt& attempt) {
    LineWriter line;
    line('V', attempt.verdict, attempt.answered);
    return line.text.str() + "\n";
}

std::vector<Attempt> read_log(std::istream& log) {
    std::vector<Attempt> attempts;
    for (std::string text; std::getline(log, text) && !log.eof();) {
        LineReader line{std::istringstream{text}};
        if (line.next<char>() == 'I') {
            visit_fields(line, attempts.emplace_back());
        } else if (attempts.empty()) {
            throw std::runtime_error{"A client's log starts with a verdict: " + text};
        } else {
            line(attempts.back().verdict, attempts.back().answered);
        }
    }
    return attempts;
}

}  // namespace stress
