"""spark-submit's entry point for `wsd tag-corpus`, whose options it takes."""

import sys

from wsd_lib.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["tag-corpus", *sys.argv[1:]]))
