"""The first legal action, after `seconds` of computing, or of sleeping if `sleeps`."""

import time
from collections.abc import Sequence

from arena import Bot, View


class Thinker(Bot):
    def act_many(self, views: Sequence[View]) -> list[str]:
        end = time.process_time() + self.options["seconds"]
        if self.options["sleeps"]:
            time.sleep(self.options["seconds"])
        else:
            while time.process_time() < end:
                sum(range(1000))
        return [view.legal[0] for view in views]
