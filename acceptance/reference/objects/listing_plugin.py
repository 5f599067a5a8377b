"""The test CSI plugin, with snapshots that can be listed, one a page, and are not ready at once."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[3] / "tools" / "dev_agent"))

import csi_plugin

csi_plugin.MESSAGES.update(
    Page="2:token:str 5:secrets:map", Listed="1:entries:*Snapped 2:token:str"
)


class ListingRouter(csi_plugin.Router):
    def __init__(self, store):
        super().__init__(store)
        self.taken = {}
        self.routes.update(
            ControllerGetCapabilities=("Empty", "Features", csi_plugin.features(1, 5, 6)),
            CreateSnapshot=("Snap", "Snapped", self.take),
            ListSnapshots=("Page", "Listed", self.page),
        )

    def take(self, request):
        reply = self.store.snapshot(request)
        snapshot = reply["snapshot"]
        snapshot["ready_to_use"] = snapshot["snapshot_id"] in self.taken
        self.taken[snapshot["snapshot_id"]] = reply
        return reply

    def page(self, request):
        present = [
            reply for id, reply in self.taken.items() if self.store.path("snapshots", id).exists()
        ]
        start = int(request.get("token", 0))
        more = start + 1 < len(present)
        return {"entries": present[start : start + 1], "token": str(start + 1) if more else ""}


if __name__ == "__main__":
    csi_plugin.Router = ListingRouter
    csi_plugin.main()
