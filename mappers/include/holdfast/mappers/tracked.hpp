#pragma once

#include <cstddef>
#include <iterator>
#include <type_traits>
#include <utility>
#include <vector>

namespace holdfast {

/// A class whose default constructor is private names this as its friend.
class Access {
public:
    template <class T>
    static T make() {
        return T();
    }
};

/// A `T` whose changes a business transaction will store. It cannot be copied, because `auto order =
/// tx.edit<Order>(42)` would change the copy and lose the work. Bind it to `T&` or `auto&`.
template <class T>
class Tracked final : public T {
public:
    explicit Tracked(T&& untracked) : T(std::move(untracked)) {}
    Tracked(const Tracked&) = delete;  // write `auto&` or `T&`: changes to a copy would never be stored
    Tracked& operator=(const Tracked&) = delete;
    ~Tracked() = default;

    using T::operator=;
};

/// Objects that a business transaction owns, as a range of references.
template <class T>
class Rows {
public:
    class Iterator {
    public:
        using iterator_category = std::forward_iterator_tag;
        using value_type = std::remove_const_t<T>;
        using difference_type = std::ptrdiff_t;
        using pointer = T*;
        using reference = T&;

        Iterator() = default;
        explicit Iterator(void* const* position) : position_{position} {}

        T& operator*() const { return *static_cast<T*>(*position_); }
        T* operator->() const { return &**this; }
        Iterator& operator++() { return *this = Iterator{position_ + 1}; }
        Iterator operator++(int) { return Iterator{position_++}; }
        friend bool operator==(Iterator, Iterator) = default;

    private:
        void* const* position_ = nullptr;
    };

    explicit Rows(std::vector<void*> objects) : objects_{std::move(objects)} {}

    Iterator begin() const { return Iterator{objects_.data()}; }
    Iterator end() const { return Iterator{objects_.data() + objects_.size()}; }
    std::size_t size() const noexcept { return objects_.size(); }
    bool empty() const noexcept { return objects_.empty(); }

    /// These three throw `std::out_of_range` if there is no such object.
    T& operator[](std::size_t index) const { return *static_cast<T*>(objects_.at(index)); }
    T& front() const { return (*this)[0]; }
    T& back() const { return (*this)[size() - 1]; }

private:
    std::vector<void*> objects_;
};

}  // namespace holdfast
