"""The `tauwise` command. Each subcommand imports what it needs, so that `--help` is quick."""

import atexit
import gc
import os
import signal

import typer

from tauwise_service.cli import run

_OBJECTS_BETWEEN_COLLECTIONS = 500_000

app = typer.Typer(
    help="A linear classifier's class errors, threshold and margin ratio, from statistics alone.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(run.serve)
app.command()(run.worker)
app.command("compile")(run.compile_kernels)


def _add_file_command(name: str, summary: str) -> None:
    """Its options come from a pydantic model, which takes longer to load than `--help` should."""
    passed_on = {"allow_extra_args": True, "ignore_unknown_options": True}

    @app.command(name, help=summary, context_settings=passed_on, add_help_option=False)
    def command(context: typer.Context) -> None:
        # Loading the libraries makes a million objects that stay. Searching them for garbage,
        # as they come and again at the end, would take a fifth of a small file's time.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)
        from tauwise_service.cli import files

        files.app([name, *context.args], prog_name=context.find_root().info_name)


_add_file_command("summarize", "Print a file's profile as JSON.")
_add_file_command("advise", "Fit a model to a file, and give the errors to expect of it.")
_add_file_command("predict", "Predict each row of a file with a saved model.")


def main() -> None:
    # Python's own handler of Ctrl-C waits for compiled code to return, and the system's does not.
    # But the system ignores the signal for a container's first process.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler and os.getpid() != 1:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    app()
