"""A back end for PyFR 3.1, on omnikern's public API.

PyFR finds it once `omnikern.pyfr.backend` is imported, which the command `omnikern-pyfr` does.
"""
