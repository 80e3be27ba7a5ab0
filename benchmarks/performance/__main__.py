"""Speed and memory. Run it with nothing else running; dam_break.py has the race with the peer."""

import argparse
import importlib
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))
PARTS = "passes bodies scaling memory extras startup threads keying instructions".split()  # noqa: SIM905

if __name__ == "__main__":
    parser = argparse.ArgumentParser("benchmarks/performance", description=__doc__)
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    for name in parser.parse_args().only:
        importlib.import_module(name).main()
