#pragma once

#include "model/lists.hpp"

#include <holdfast/orm/detail/process_local.hpp>

#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

namespace holdfast::detail {

/// All that the text of a statement depends on, in a few bytes: its purpose, its columns, one row or many.
class Shape {
public:
    explicit Shape(std::string_view purpose) : bytes_{purpose} { bytes_ += ':'; }

    template <class... Parts>
    Shape& add(const Parts&... parts) {
        (add_part(parts), ...);
        return *this;
    }

    const std::string& bytes() const noexcept { return bytes_; }

private:
    void add_part(const Columns& columns) {
        add_part(columns.size());
        for (const std::size_t column : columns) {
            add_part(column);
        }
    }

    /// Seven bits to a byte.
    template <class Number>
    void add_part(Number number) {
        auto rest = static_cast<std::uint64_t>(number);
        for (; rest >= 0x80; rest >>= 7U) {
            bytes_ += static_cast<char>(rest | 0x80U);
        }
        bytes_ += static_cast<char>(rest);
    }

    std::string bytes_;
};

/// What has been built for the shapes of one table. Thread-safe and fork-safe.
template <class Built>
class ShapeCache {
public:
    template <class Build>
    Built find(const Shape& shape, const Build& build) const {
        constexpr std::size_t most_shapes = 1000;  // any set of changed columns is a shape
        Shapes& shapes = shapes_.get();
        const std::lock_guard lock{shapes.mutex};
        if (const auto found = shapes.built.find(shape.bytes()); found != shapes.built.end()) {
            return found->second;
        }
        if (shapes.built.size() == most_shapes) {
            shapes.built.clear();
        }
        return shapes.built.emplace(shape.bytes(), build()).first->second;
    }

private:
    struct Shapes {
        std::mutex mutex;
        std::unordered_map<std::string, Built> built;
    };

    ProcessLocal<Shapes> shapes_;
};

}  // namespace holdfast::detail
