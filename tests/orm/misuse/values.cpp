#include <holdfast/orm/result.hpp>
#include <holdfast/orm/statement.hpp>

struct Unknown {};

holdfast::Statement parameter() {
#ifdef MISUSE_PARAMETER_OF_UNKNOWN_TYPE  // specialise holdfast::Codec
    return holdfast::sql("SELECT $1", Unknown{});
#else
    return holdfast::sql("SELECT $1", 1);
#endif
}

auto cell(const holdfast::Result& result) {
#ifdef MISUSE_CELL_OF_UNKNOWN_TYPE  // specialise holdfast::Codec
    return result.get<Unknown>();
#else
    return result.get<int>();
#endif
}
