/* The table of omnikern._mpi: see binding.h for its letters. It is included twice. */
/* clang-format off */
FUNCTION(is_running,      "",      'l', integer, is_running())
FUNCTION(open,            "is",    'D', pointer, omk_mpi_open(COMMUNICATOR(0), P(1)))
FUNCTION(exchange_new,    "Dinhs", 'X', pointer, exchange_new(P(0), COMMUNICATOR(1), LIST(2), P(3), P(4)))
FUNCTION(exchange_start,  "QX",    'e', integer, omk_exchange_start(P(0), P(1)))
FUNCTION(exchange_finish, "QX",    'e', integer, omk_exchange_finish(P(0), P(1)))
FUNCTION(reduce,          "QiiA",  'e', integer, omk_mpi_reduce(P(0), COMMUNICATOR(1), INT(2), P(3)))
FUNCTION(build_begin,     "Di",    'e', integer, omk_mpi_build_begin(P(0), COMMUNICATOR(1)))
FUNCTION(build_end,       "D",     'e', integer, omk_mpi_build_end(P(0)))
