"""Turns this process into a repository's host."""

import gc
import logging
import os
import signal
from collections.abc import Callable
from typing import TYPE_CHECKING

import weft_ls
from weft_ls.host.log import start_logging
from weft_ls.host.residence import Residence
from weft_ls.protocol.errors import WeftError
from weft_ls.system import lineage
from weft_ls.system.address import Repository, require_utf8_name
from weft_ls.system.environment import for_host
from weft_ls.system.locations import log_file

if TYPE_CHECKING:
    from weft_ls.host.server import Host

# Python's own 700 is passed by the outline of one large file, and brings on full collections in every turn.
_ALLOCATIONS_PER_COLLECTION = 20_000

logger = logging.getLogger(__name__)


def become_host(repository: Repository, on_started: Callable[["Host"], None], *, in_process: bool) -> bool:
    """Serve until the host stops. False, at once, if the repository already has one.

    Standard output and error go to the log from here on. Raises `WeftError` if the host cannot start.
    """
    require_utf8_name(repository.root)
    lineage.require_own_start()
    minimal = for_host(os.environ)
    os.environ.clear()
    os.environ.update(minimal)
    # A worker process looks for modules in its working folder.
    os.chdir("/")
    residence = Residence.take(repository)
    if residence is None:
        return False
    lineage.mark_host()
    try:
        start_logging(log_file(repository))
        logger.info("Weft %s hosts %s as process %d", weft_ls.__version__, repository.root, os.getpid())
        _serve(residence, on_started, in_process)
    except WeftError as error:
        logger.error("The host failed. %s", error)
        raise
    except Exception as error:
        logger.exception("The host failed")
        raise WeftError(f"The host failed: {type(error).__name__}: {error}. See `weft host logs`.") from error
    finally:
        residence.withdraw()
    logger.info("Stopped")
    return True


def defer_models() -> None:
    """The agents' SDKs declare hundreds of models that the host never uses, whose validators take 7 MB."""
    from pydantic import BaseModel

    BaseModel.model_config["defer_build"] = True


def _serve(residence: Residence, on_started: Callable[["Host"], None], in_process: bool) -> None:
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    defer_models()
    # Imported once the lock is won, so that twenty simultaneous starts pay for this once.
    import asyncio

    from weft_ls.host.server import Host

    async def run() -> None:
        host = Host(residence, in_process=in_process)
        loop = asyncio.get_running_loop()
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGQUIT):
            loop.add_signal_handler(number, host.request_stop)
        # Turns outlive the terminal. A handler, unlike SIG_IGN, is not passed on to agents.
        loop.add_signal_handler(signal.SIGHUP, logger.info, "The terminal closed")
        await host.run(lambda: on_started(host))

    asyncio.run(run())
