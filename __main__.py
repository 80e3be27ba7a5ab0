"""`python -m flotsam` is the `flotsam` command."""

from .bake.cli import main

raise SystemExit(main())
