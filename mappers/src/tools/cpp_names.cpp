#include "tools/cpp_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

namespace holdfast::detail {
namespace {

/// Keywords, then the lower-case macros of compilers, C and POSIX that take no arguments, then our namespaces.
constexpr std::string_view reserved_words =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char16_t char32_t char8_t class"
    " co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue contract_assert"
    " decltype default delete do double dynamic_cast else enum explicit export extern false float for friend goto if"
    " inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public"
    " register reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch"
    " template this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void"
    " volatile wchar_t while xor xor_eq"
    " basename d_fileno errno h_addr h_errno i386 linux math_errhandling mips powerpc s6_addr s6_addr16 s6_addr32"
    " sa_handler sa_sigaction sched_priority si_addr si_addr_lsb si_arch si_band si_call_addr si_fd si_int si_lower"
    " si_overrun si_pid si_pkey si_ptr si_status si_stime si_syscall si_timerid si_uid si_upper si_utime si_value"
    " sigev_notify_attributes sigev_notify_function sparc st_atime st_ctime st_mtime stderr stdin stdout sun unix"
    " holdfast std ";

constexpr char case_gap = 'a' - 'A';

bool is_small(char letter) {
    return letter >= 'a' && letter <= 'z';
}

bool is_capital(char letter) {
    return letter >= 'A' && letter <= 'Z';
}

bool is_numeral(char letter) {
    return letter >= '0' && letter <= '9';
}

/// The ASCII words of `Order Details`, `order_details` or `OrderDetails`, in lower case, starting with a letter.
std::vector<std::string> words_of(std::string_view name, const char* filler) {
    std::vector<std::string> words;
    char last = ' ';
    for (const char letter : name) {
        if (is_small(letter) || is_capital(letter) || is_numeral(letter)) {
            if (!(is_small(last) || is_capital(last) || is_numeral(last)) || (is_small(last) && is_capital(letter))) {
                words.emplace_back();
            }
            words.back() += is_capital(letter) ? static_cast<char>(letter + case_gap) : letter;
        }
        last = letter;
    }
    if (words.empty() || is_numeral(words.front().front())) {
        words.insert(words.begin(), filler);
    }
    return words;
}

/// How many bytes at the start of `text` must be spelled out: controls, and Unicode's line and direction marks.
std::size_t invisible_bytes(std::string_view text) {
    const auto byte = [&](std::size_t at) { return at < text.size() ? static_cast<unsigned char>(text[at]) : 0xFF; };
    if (byte(0) == 0xE2 && byte(1) <= 0x81) {
        return 3;
    }
    if (byte(0) == 0xC2 && byte(1) < 0xA0) {
        return 2;
    }
    return byte(0) < 0x20 || byte(0) == 0x7F ? 1 : 0;
}

}  // namespace

std::string CppNames::type(std::string_view table) {
    std::string stem;
    for (std::string word : words_of(table, "table")) {
        word.front() = is_small(word.front()) ? static_cast<char>(word.front() - case_gap) : word.front();
        stem += word;
    }
    // Words of one letter can still spell EOF, or PRId64 from <cinttypes>.
    if (std::ranges::none_of(stem, is_small) || stem.starts_with("PRI") || stem.starts_with("SCN")) {
        stem += "Row";
    }
    return claim(stem, stem);
}

std::string CppNames::member(std::string_view column) {
    const std::string stem = fmt::format("{}", fmt::join(words_of(column, "column"), "_"));
    return claim(stem + '_', reserved_words.find(' ' + stem + ' ') == std::string_view::npos ? stem : stem + '_');
}

std::string CppNames::claim(const std::string& stem, std::string name) {
    for (int number = 2; !taken_.insert(name).second; ++number) {
        name = stem + std::to_string(number);
    }
    return name;
}

std::string cpp_literal(std::string_view text) {
    std::string literal = "\"";
    std::size_t to_spell = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at];
        to_spell = std::max(to_spell, invisible_bytes(text.substr(at)));
        if (to_spell > 0) {
            literal += fmt::format("\\{:03o}", static_cast<unsigned char>(letter));
            --to_spell;
            continue;
        }
        const bool starts_trigraph = letter == '?' && literal.back() == '?';
        literal.append(letter == '"' || letter == '\\' || starts_trigraph ? "\\" : "").push_back(letter);
    }
    return literal + '"';
}

}  // namespace holdfast::detail
