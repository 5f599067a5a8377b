"""Waiting for a CSI plugin that is on its way, and not for one that is not."""

from collections.abc import Callable

from nomad_provider.client import Deadline, Json, Nomad, NomadError, SuppressForbidden
from nomad_provider.diagnostics.errors import ProviderError

#: A plugin whose job the same run submits gets this long to appear.
_SECONDS_TO_APPEAR = 15
# A controller that looks healthy may be restarting.
_TRANSIENT = (
    "no healthy controllers",
    "no CSI plugin named",
    "failed to find instances of controller plugin",
    "failed to find clients running controller plugin",
    "CSI client error (retryable)",
)


def _find(nomad: Nomad, plugin_id: str) -> Json:
    return nomad.find("/v1/plugin/csi/{}", plugin_id) or {}


def _is_ready(plugin: Json) -> bool:
    if plugin.get("ControllerRequired") or plugin.get("ControllersExpected"):
        return bool(plugin["ControllersHealthy"])
    # A volume that is registered before its plugin has named itself can never be updated.
    return bool(plugin.get("Provider"))


def cannot_expand(nomad: Nomad, plugin_id: str) -> bool:
    """Tell whether the plugin is running, and is known to be unable to grow a volume."""
    plugin: Json = {}
    with SuppressForbidden():  # a token that only plans need not read plugins
        plugin = _find(nomad, plugin_id)
    features = (c.get("ControllerInfo") or {} for c in (plugin.get("Controllers") or {}).values())
    return _is_ready(plugin) and not any(feature.get("SupportsExpand") for feature in features)


def when_ready(
    nomad: Nomad, plugin_id: str, until: Deadline, attempt: Callable[[], object]
) -> None:
    """Do something that needs the plugin, as soon as the plugin can take it."""
    grace, last_error = Deadline(_SECONDS_TO_APPEAR), ""
    for _ in nomad.poll(until):
        plugin = _find(nomad, plugin_id)
        if _is_ready(plugin):
            try:
                attempt()
            except NomadError as error:
                if not error.says(*_TRANSIENT):
                    raise
                last_error = f" Nomad said: {error.text}"
            else:
                return
        elif not (_is_coming(plugin) or grace.remaining):
            raise ProviderError(
                "The CSI plugin is not running",
                f'Nomad has no CSI plugin named "{plugin_id}" that can serve the volume, and no '
                "job is starting one. Check plugin_id, or run the plugin's job.",
                ("plugin_id",),
            )
    raise ProviderError(
        "The CSI plugin is not healthy",
        f'Plugin "{plugin_id}" was not ready within {until.seconds:g} s. Check its job, or raise '
        f"the limit in the timeouts block.{last_error}",
        ("plugin_id",),
    )


def _is_coming(plugin: Json) -> bool:
    needs_controller = plugin.get("ControllerRequired")
    return bool(
        plugin.get("ControllersExpected") or (plugin.get("NodesExpected") and not needs_controller)
    )
