import sys

from seospider.cli import main

sys.exit(main())
