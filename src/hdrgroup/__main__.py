"""`python -m hdrgroup` is the `hdrgroup` command."""

from hdrgroup.cli import main

raise SystemExit(main())
