"""The code of a standalone notebook's first cell. It runs before there is a kit, and on whatever Python is there."""


def _unpack_course_kit(packed: str, needs: dict) -> None:
    import atexit
    import base64
    import hashlib
    import io
    import os
    import shutil
    import sys
    import tempfile
    import zipfile
    from importlib import metadata

    if os.environ.get("NBGRADER_EXECUTION") == "autograde":
        return  # the grader has a kit of its own
    if sys.version_info[:2] < (3, 11):  # noqa: UP036
        raise ImportError("This notebook needs Python 3.11 or later. Choose another kernel, or open it on Colab.")
    missing = " ".join(name for name in needs if not any(metadata.distributions(name=name)))
    if missing:
        raise ImportError(f"Run this in a new cell, then restart the kernel:  %pip install {missing}")
    prefix = f"reglab-{hashlib.sha256(packed.encode()).hexdigest()[:12]}-"
    loaded = getattr(sys.modules.get("reglab"), "__file__", None) or ""
    if not (prefix in loaded and os.path.isfile(loaded)):
        folder = tempfile.mkdtemp(prefix=prefix)
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        zipfile.ZipFile(io.BytesIO(base64.b64decode(packed))).extractall(folder)
        # Another kit may be installed and loaded, as on a hub. The last cell starts a second Python, which needs ours.
        for name in [name for name in sys.modules if name.partition(".")[0] == "reglab"]:
            del sys.modules[name]
        sys.path.insert(0, folder)
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [folder, os.environ.get("PYTHONPATH")]))
    from reglab.standalone import ready

    ready(needs)
