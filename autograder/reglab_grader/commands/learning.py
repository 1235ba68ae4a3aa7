"""learn."""

import sys
from pathlib import Path

import click

from reglab_grader.commands.common import say


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", metavar="[DIR] [JUPYTERLAB OPTION]...", nargs=-1, type=click.UNPROCESSED)
def learn(arguments: tuple[str, ...]) -> None:
    """Take the whole course on your own.

    The notebooks are put in DIR (by default, regression-course), and JupyterLab opens on a page that shows your
    progress. Each question has a link to its solution. Use the same command to carry on.
    """
    from reglab_grader.authoring.learning.folder import Learner

    options = list(arguments)
    learner = Learner.at(Path(options.pop(0)) if options and not options[0].startswith("-") else None)
    say(f"Your course is in {learner.folder}. To stop, save and choose File > Shut Down.")
    for line in learner.update():
        say(line)

    from reglab_grader.authoring.learning.lab import open_lab

    sys.exit(open_lab(learner, options))
