"""The `wsd` command. Each subcommand's module is imported only when it runs."""
