holdfast_add_library(orm)
target_link_libraries(holdfast_orm
    PUBLIC PkgConfig::HOLDFAST_PQXX Threads::Threads
    PRIVATE PkgConfig::HOLDFAST_PQ OpenSSL::Crypto "$<BUILD_INTERFACE:Boost::headers>")
