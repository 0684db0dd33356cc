"""The registry of the snapshots that pages are showing."""

from types import SimpleNamespace

import pytest

from sonomap.server.views import ViewRegistry


@pytest.mark.parametrize("memory_keys", [range(5), [0] * 25], ids=["item sets", "views"])
def test_oldest_view_is_evicted_over_limit(memory_keys):
    registry = ViewRegistry()
    explorers = [SimpleNamespace(snapshot=object(), memory_key=key) for key in memory_keys]
    view_ids = list(map(registry.register, explorers))
    assert list(map(registry.find, view_ids)) == [None, *explorers[1:]]
