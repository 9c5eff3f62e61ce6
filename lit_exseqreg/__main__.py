"""`python -m lit_exseqreg`."""

import sys

from lit_exseqreg.cli.main import main

sys.exit(main())
