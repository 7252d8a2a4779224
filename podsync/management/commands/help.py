"""List the commands, or explain one."""

import click


@click.command()
@click.argument("name", metavar="[COMMAND]", required=False)
@click.pass_context
def command(context: click.Context, name: str | None) -> None:
    root = context.find_root()
    if name:
        assert isinstance(root.command, click.Group)
        _, named, _ = root.command.resolve_command(root, [name])
        root = click.Context(named or root.command, parent=root, info_name=name)
    click.echo(root.get_help())
