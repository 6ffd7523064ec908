"""What is done once before any call: imports, and pinning what they would take from the machine."""

import importlib
import os
import sys
from contextlib import nullcontext, suppress
from typing import Any

from grader.inside.patching import Function, replace_method
from grader.inside.runtime.starting import announce_starts
from grader.inside.settings import Settings


def warm_up(settings: Settings, preload: list[str], start_method: str) -> None:
    for name in preload:
        # The rest may not be on this system. An allowed package that is missing is the grader's failure.
        with nullcontext() if name in settings.packages else suppress(ImportError):
            importlib.import_module(name)
    if multiprocessing := sys.modules.get("multiprocessing"):
        # The default differs between Python versions. `set_start_method` must still be free to choose.
        multiprocessing.context._default_context._default_context = multiprocessing.get_context(start_method)
        if start_method == "fork":  # so that the judge can find what is left in /dev/shm
            multiprocessing.current_process()._config["semprefix"] = f"/{settings.name}"
    if ssl := sys.modules.get("_ssl"):
        _skip_certificate_bundles(ssl._SSLContext)
    if settings.real_time:
        announce_starts()


def _skip_certificate_bundles(context_type: type) -> None:
    """Each HTTP client parses the public CA bundle, at 20 to 60 ms, though no public server is to be reached."""

    def load(real: Function, context: object, cafile: Any = None, *args: Any, **kwargs: Any) -> None:
        if not str(cafile).endswith(os.path.join("certifi", "cacert.pem")):
            real(context, cafile, *args, **kwargs)

    replace_method(context_type, "load_verify_locations", load)
    replace_method(context_type, "set_default_verify_paths", lambda real, context: None)
