#include "web/assets.hpp"

#include <map>

namespace order_entry::web {

const std::string& asset(const std::string& name) {
    static const std::map<std::string, std::string> assets{
#include "assets.inc"
    };
    return assets.at(name);
}

}  // namespace order_entry::web
