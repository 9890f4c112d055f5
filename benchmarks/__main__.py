"""Every benchmark in turn."""

import subprocess
import sys

for name in ("assignment", "stories", "mixed_model", "features", "trials", "generation", "detectors"):
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
