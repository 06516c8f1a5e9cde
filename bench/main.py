"""Runs the benchmarks in cases/ and prints one table. bench/run prepares and starts it."""

import argparse
import importlib
import importlib.metadata
import pkgutil
import platform
import re
import sys
from dataclasses import astuple
from pathlib import Path

from threadpoolctl import threadpool_info

import cases
from harness import CORES, BenchmarkError, Row

HEADER = Row("Task (generated data)", "Talweg", "Against", "Theirs", "Talweg is", "Goal", "Met")


def describe_machine() -> str:
    cpu = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    requirements = Path(__file__).with_name("requirements.txt").read_text()
    peers = re.findall(r"^[\w-]+", requirements, re.MULTILINE)
    kernels = {pool["architecture"] for pool in threadpool_info() if "architecture" in pool}
    return (
        f"{cpu[1] if cpu else platform.machine()}, {CORES} cores; "
        f"BLAS kernel {', '.join(sorted(kernels)) or 'unknown'}\n"
        f"Python {platform.python_version()}, "
        + ", ".join(f"{peer} {importlib.metadata.version(peer)}" for peer in peers)
    )


def format_table(rows: list[Row]) -> str:
    """Markdown that is also aligned in a terminal. The goals' columns appear if a row has one."""
    shown = None if any(row.goal for row in rows) else -2
    lines = [astuple(row)[:shown] for row in (HEADER, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, tuple("-" * width for width in widths))
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def choose_benchmarks() -> list[str]:
    names = [module.name for module in pkgutil.iter_modules(cases.__path__)]
    parser = argparse.ArgumentParser(prog="bench/run", epilog=f"benchmarks: {', '.join(names)}")
    parser.add_argument("prefixes", nargs="*", metavar="NAME", help="a name or its beginning")
    prefixes = tuple(parser.parse_args().prefixes) or ("",)
    for prefix in prefixes:
        if not any(name.startswith(prefix) for name in names):
            parser.error(f"no benchmark '{prefix}'; there are {', '.join(names)}")
    return [name for name in names if name.startswith(prefixes)]


def main() -> int:
    rows: list[Row] = []
    failed = False
    for name in choose_benchmarks():
        print(f"Running {name}", file=sys.stderr)
        try:
            for row in importlib.import_module(f"cases.{name}").run():
                print(" ", " | ".join(filter(None, astuple(row))), file=sys.stderr)
                rows.append(row)
        except BenchmarkError as error:
            print(f"{name} FAILED: {error}", file=sys.stderr)
            failed = True
    print(f"\n{describe_machine()}\n\n{format_table(rows)}")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
