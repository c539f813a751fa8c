#include "stage.hpp"

#include "measuring.hpp"

#include <holdfast/orm/detail/digest.hpp>

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

namespace holdfast::bench {
namespace {

/// If another program takes the port meanwhile, the server refuses to start.
int free_port() {
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    socklen_t size = sizeof address;
    const int probe = socket(AF_INET, SOCK_STREAM, 0);
    const bool found = bind(probe, reinterpret_cast<sockaddr*>(&address), size) == 0 &&
                       getsockname(probe, reinterpret_cast<sockaddr*>(&address), &size) == 0;
    close(probe);
    require(found, "127.0.0.1 has a free port");
    return ntohs(address.sin_port);
}

}  // namespace

Stage::Stage(bool smoke)
    : smoke_{smoke},
      password_{detail::random_id()},
      server_{{.settings = {"listen_addresses=127.0.0.1", smoke ? "fsync=off" : "fsync=on", "shared_buffers=512MB"},
               .port = free_port(),
               .access_rules = "local all all trust\nhost all all 127.0.0.1/32 scram-sha-256\n"}} {
    testing::PlainConnection{server_.url()}.run("ALTER ROLE postgres PASSWORD '" + password_ +
                                                "'; ALTER ROLE postgres SET synchronous_commit = off");
}

std::string Stage::loopback(const testing::TestDatabase& database) const {
    return database.url() + "&host=127.0.0.1&password=" + password_;
}

}  // namespace holdfast::bench
