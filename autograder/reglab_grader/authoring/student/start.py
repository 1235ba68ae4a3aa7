"""Start the course: python3 start.py (on Windows: py start.py). START-HERE.txt says more."""

# Any Python, even Python 2, has to get as far as the message below.
import importlib
import os
import re
import sys
import types

if sys.version_info[:2] < (3, 9):  # noqa: UP036
    sys.exit(
        "The course needs Python 3.11 or later. Try python3 start.py (on Windows: py start.py), or get it from "
        "python.org. With conda, first run: conda create -n course python=3.13, and then: conda activate course"
    )

HERE = os.path.dirname(os.path.abspath(__file__))
KIT = os.path.join(HERE, "kit")
names = os.listdir(KIT) if os.path.isdir(KIT) else []
wheels = [name for name in names if re.match(r"reglab_kit-[\d.]+-\d+-py3-none-any\.whl$", name)]
if not wheels:
    sys.exit("Unpack the whole zip first, then run start.py in the unpacked folder.")

# The rest is in the newest kit. It is read in place, without the kit's own imports, which are not installed yet.
kit = sys.modules["reglab"] = types.ModuleType("reglab")
kit.__path__ = [os.path.join(KIT, max(wheels, key=lambda name: name.split("-")[2]), "reglab")]
sys.exit(importlib.import_module("reglab.starting.command").main(HERE))
