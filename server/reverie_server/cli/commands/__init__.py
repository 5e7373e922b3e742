"""The subcommands. Each is a function of its own name, which takes `Flags` and may return a status."""
