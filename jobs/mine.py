"""spark-submit's entry point for `wsd mine`, whose options it takes."""

import sys

from wsd_lib.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["mine", *sys.argv[1:]]))
