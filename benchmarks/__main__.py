"""Time parzen and the installed peers side by side, and print a Markdown table."""

import argparse
import pkgutil
from importlib import import_module

import benchmarks
from benchmarks.harness import report


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the jobs whose titles have one of these")
    parser.add_argument("--seed", type=int, default=0, help="another seed gives other data")
    parser.add_argument("--alone", action="store_true", help="leave the peers out")
    options = parser.parse_args()
    print("| Job | parzen (error) | Fastest peer (error) | Ratio | Goal | Other peers |")
    print("|---|---|---|---|---|---|")
    names = [module.name for module in pkgutil.iter_modules(benchmarks.__path__)]
    modules = [import_module(f"benchmarks.{name}") for name in names if name != "__main__"]
    for job in (job for m in modules if hasattr(m, "jobs") for job in m.jobs(options.seed)):
        if not options.words or any(word in job.title for word in options.words):
            report(job, with_peers=not options.alone)


main()
