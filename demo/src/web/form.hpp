#pragma once

#include "web/page.hpp"

#include <cstddef>
#include <string>

namespace order_entry::web {

/// Reads what a clerk typed, and remembers what is wrong with it. A wrong field reads as empty or zero.
class Form {
public:
    explicit Form(const http::Request& request) : request_{request} {}

    bool has(const std::string& name) const { return request_.parameters.contains(name); }

    std::string text(const std::string& name, std::size_t longest);
    std::string required_text(const std::string& name, std::size_t longest);
    int whole_number(const std::string& name, int least, int most);
    Money money(const std::string& name);

    void reject(const std::string& name, const std::string& why) { errors_.emplace(name, why); }
    bool valid() const { return errors_.empty(); }
    int status() const { return valid() ? 200 : 422; }

    /// For field.html: what was typed, or else `stored`, and the message that goes beside it.
    View field(const std::string& name, const std::string& label, const std::string& stored = "") const;

private:
    const http::Request& request_;
    http::Fields errors_;
};

}  // namespace order_entry::web
