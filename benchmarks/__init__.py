"""One module for each figure in docs/benchmarks.md. Run each with `python -m benchmarks.NAME`."""
