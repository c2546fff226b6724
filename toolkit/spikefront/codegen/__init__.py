"""Turn checked models into C statements, for the kernels and for exported files."""
