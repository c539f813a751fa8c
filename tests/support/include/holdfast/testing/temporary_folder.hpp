#pragma once

#include <string>

namespace holdfast::testing {

/// A new folder that only this user can enter, with a path short enough for sockets. The destructor removes it.
class TemporaryFolder {
public:
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    const std::string& path() const noexcept { return path_; }

    /// Makes or replaces the file `name` in it, and returns that file's path.
    std::string write(const std::string& name, const std::string& content) const;

private:
    std::string path_ = "/tmp/holdfast.XXXXXX";
};

/// The bytes of a file. Throws if it cannot be opened.
std::string read_file(const std::string& path);

}  // namespace holdfast::testing
