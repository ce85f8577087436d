"""The layout of `--help`. Typer's own shows Python types, such as `<list[Path]>`."""

from typing import Any

import typer
from typer.core import TyperArgument, TyperCommand, TyperOption


class PlainCommand(TyperCommand):
    """A command whose help leaves out Python types and hidden arguments."""

    def get_short_help_str(self, limit: int = 0) -> str:
        """Return the whole first line for the list of commands, where Typer would cut it short."""
        return (self.help or "").partition("\n")[0]

    def _arguments(self) -> dict[str, str]:
        """Return the help of each visible argument, by its spelling in the usage line."""
        found = {}
        for each in self.params:
            if isinstance(each, TyperArgument) and not each.hidden:
                name = (each.metavar or str(each.name).upper()).strip("[].")
                name = name if each.required else f"[{name}]"
                found[name if each.nargs == 1 else f"{name}..."] = each.help or ""
        return found

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *self._arguments()]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        records = (
            p.get_help_record(ctx) for p in self.get_params(ctx) if isinstance(p, TyperOption)
        )
        options = {name: text.replace("x>=", "at least ") for name, text in filter(None, records)}
        for title, rows in (("Arguments", self._arguments()), ("Options", options)):
            if rows:
                with formatter.section(title):
                    formatter.write_dl(list(rows.items()))


def use_plain_help(app: typer.Typer) -> None:
    """Make every command of `app` and of its subgroups a `PlainCommand`."""
    for command in app.registered_commands:
        command.cls = PlainCommand
    for group in app.registered_groups:
        if group.typer_instance:
            use_plain_help(group.typer_instance)
