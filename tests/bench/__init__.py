"""Benchmarks: `./dev bench`. Each module of `__main__.GROUPS` has a `run(bench)` that reports its rows."""
