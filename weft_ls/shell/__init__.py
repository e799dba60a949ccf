"""What a shell command will evidently do, read from its text. Pure: the disk comes in through a port."""

from weft_ls.shell.effects import Disk, Effects, GitReach, Sweep, Target
from weft_ls.shell.reading import effects_of

__all__ = ["Disk", "Effects", "GitReach", "Sweep", "Target", "effects_of"]
