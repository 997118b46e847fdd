import mpi4py

# PyFR starts MPI itself, where it needs it.
mpi4py.rc.initialize = False
