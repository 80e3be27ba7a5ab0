"""`python -m flotsam` is the `flotsam` command."""

from .cli.commands import main

raise SystemExit(main())
