"""A crash at a chosen step, after which nothing more reaches the cluster."""

import math
from itertools import count


class Crash(BaseException):
    """No handler of the product's errors sees it, as with a power cut."""


class Fuse:
    def __init__(self):
        self._steps_left = math.inf

    def step(self):
        """Count a change that is about to be made, and crash if it is the chosen one."""
        self._steps_left -= 1
        if self._steps_left < 0:
            raise Crash

    def blows(self, after_steps, work):
        """Run `work`, crash it after that many steps, and return whether it crashed."""
        self._steps_left = after_steps
        try:
            work()
        except Crash:
            return True
        finally:
            self._steps_left = math.inf
        return False


def each_crash(set_up):
    """Crash at each step in turn, and yield the world and the work that `set_up` returned."""
    for steps in count():
        world, work = set_up()
        if not world.fuse.blows(steps, work):
            assert steps > 3, "the work has hardly any steps"
            return
        yield world, work
