"""The entry point: running a command, and turning failures into one message and an exit code."""

import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from wsd_lib.cli.arguments import build_parser
from wsd_lib.cli.printing import plain, plain_lines
from wsd_lib.errors import WsdError
from wsd_lib.support.progress import log
from wsd_lib.support.runtime import claim_process


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit code."""
    parser = build_parser()
    args, unknown = parser.parse_known_args(arguments)
    if unknown:
        parser.error(f"unrecognized arguments: {plain(' '.join(unknown))}")
    # Small matrix products are slower on several threads; the cores go to the encoder instead.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    claim_process()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    log.handlers, log.propagate = [_Notes()], False
    log.setLevel(logging.INFO)
    module, function = args.handler.split(".")
    try:
        getattr(import_module(f"wsd_lib.cli.{module}"), function)(args)
        sys.stdout.flush()
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except WsdError as error:
        return _fail(str(error), error.exit_code)
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error.strerror or error
        return _fail(f"{cause}. Nothing was lost: mend that, and run the command again.", 1)
    except KeyboardInterrupt:
        return _fail("Interrupted. Mining and training go on from here when run again.", 130)
    return 0


def _fail(message: str, code: int) -> int:
    print(f"wsd: {plain_lines(message)}", file=sys.stderr)
    return code


class _Notes(logging.Handler):
    """Prints notes, which may name files, so that nothing in them steers the terminal."""

    def emit(self, record: logging.LogRecord) -> None:
        print(plain_lines(record.getMessage()), file=sys.stderr, flush=True)


if __name__ == "__main__":
    sys.exit(main())
