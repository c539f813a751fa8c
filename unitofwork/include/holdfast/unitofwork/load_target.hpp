#pragma once

#include <holdfast/mappers/key.hpp>
#include <holdfast/unitofwork/load_options.hpp>

#include <typeinfo>
#include <utility>

namespace holdfast {

/// One aggregate for `BusinessTransaction::prefetch`. Get it from `to_read` or `to_edit`; its members are for
/// Holdfast's own use.
struct LoadTarget {
    const std::type_info* type;
    Key key;
    LoadOptions options;
    bool edit;
};

template <class T>
LoadTarget to_read(Key key, LoadOptions options = {}) {
    return {&typeid(T), std::move(key), std::move(options), false};
}

template <class T>
LoadTarget to_edit(Key key, LoadOptions options = {}) {
    return {&typeid(T), std::move(key), std::move(options), true};
}

}  // namespace holdfast
