#include <holdfast/testing/temporary_folder.hpp>

#include "system_call.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace holdfast::testing {

TemporaryFolder::TemporaryFolder() {
    require_success(mkdtemp(path_.data()) != nullptr, "mkdtemp");
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

std::string TemporaryFolder::write(const std::string& name, const std::string& content) const {
    std::string path = path_ + "/" + name;
    std::ofstream file{path, std::ios::binary};
    require_success((file << content).flush().good(), path.c_str());
    return path;
}

std::string read_file(const std::string& path) {
    const std::ifstream file{path, std::ios::binary};
    require_success(file.is_open(), path.c_str());
    std::ostringstream content;
    content << file.rdbuf();
    return content.str();
}

}  // namespace holdfast::testing
