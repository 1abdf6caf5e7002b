import sys

from marbled.command import main

sys.exit(main())
