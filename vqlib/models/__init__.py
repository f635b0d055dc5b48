"""The estimators: they validate, build arrays, and call `vqlib.core`."""
