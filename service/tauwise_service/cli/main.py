"""The `tauwise` command. Each subcommand imports what it needs, so that `--help` is quick."""

import typer

from tauwise_service.cli import files, run

app = typer.Typer(
    help="A linear classifier's class errors, threshold and margin ratio, from statistics alone.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(run.serve)
app.command()(run.worker)
app.command()(files.summarize)
app.command()(files.advise)
app.command("compile")(run.compile_kernels)


def main() -> None:
    app()
