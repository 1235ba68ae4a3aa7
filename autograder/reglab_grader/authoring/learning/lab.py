"""JupyterLab, set up for a lone learner."""

import json
import os
import sys
import threading
from pathlib import Path

from reglab.starting.environment import run_lab
from reglab_grader.authoring.learning.contents import BUTTON, keep_contents_true, write_contents
from reglab_grader.authoring.learning.folder import CONTENTS, Learner
from reglab_grader.authoring.learning.progress import Progress
from reglab_grader.storage import write_atomically

_NBGRADER = ("formgrader", "validate_assignment", "assignment_list", "course_list")
# A button in the page itself would raise a warning about untrusted commands.
_PROGRESS_BUTTON = {
    "name": "progress",
    "label": BUTTON,
    "caption": "Open the contents, as they now stand",
    "command": "apputils:run-all-enabled",
    # Opening it twice gives it time to take the focus, so that it is the document that is reloaded.
    "args": {"commands": ["docmanager:open", "docmanager:open", "docmanager:reload"], "args": {"path": CONTENTS}},
    "rank": 100,
}


def open_lab(learner: Learner, options: list[str]) -> int:
    """Gives JupyterLab's exit code."""
    own = learner.state / "jupyter"
    # With the kit loaded from the start, an explorer that is run first in a new kernel can say how to resume.
    kernel = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    kernel += ["--IPKernelApp.exec_lines=__import__('reglab')"]
    files = {
        "kernels/python3/kernel.json": {"argv": kernel, "display_name": "Python 3 (ipykernel)", "language": "python"},
        # nbgrader's menus are an instructor's.
        "labconfig/page_config.json": {"disabledExtensions": {"@jupyter/nbgrader": True}},
        "jupyter_server_config.json": {
            "ServerApp": {"jpserver_extensions": {f"nbgrader.server_extensions.{name}": False for name in _NBGRADER}},
            "LabApp": {"default_url": f"/lab/tree/{CONTENTS}"},
        },
        "labconfig/default_setting_overrides.json": {
            "@jupyterlab/docmanager-extension:plugin": {"defaultViewers": {"markdown": "Markdown Preview"}},
            "@jupyterlab/apputils-extension:notification": {"fetchNews": "false"},
            "@jupyterlab/application-extension:top-bar": {"toolbar": [_PROGRESS_BUTTON]},
        },
    }
    for name, contents in files.items():
        write_atomically(own / name, json.dumps(contents))
    names = ("JUPYTER_PATH", "JUPYTER_CONFIG_PATH")
    paths = {name: os.pathsep.join(filter(None, [str(own), os.environ.get(name)])) for name in names}
    # Tabs that were open in another folder would be looked for in this one.
    paths["JUPYTERLAB_WORKSPACES_DIR"] = str(own / "workspaces")
    progress = Progress(learner)
    write_contents(progress)
    watcher = threading.Thread(target=keep_contents_true, args=[progress])
    watcher.start()
    try:
        options = [f"--ServerApp.root_dir={learner.folder}", *options]
        return run_lab(Path(sys.executable), learner.folder, options, **paths)
    finally:
        progress.stop()
        watcher.join()
