"""Worlds to learn in: any finite world, mazes from text, and a few with names."""

from qmclib.worlds.mazes import ACTIONS, Maze, maze, read_maze
from qmclib.worlds.named import SUTTON_MAZE, U_TURN, short_corridor, two_doors
from qmclib.worlds.world import World

__all__ = [
    "ACTIONS",
    "SUTTON_MAZE",
    "U_TURN",
    "Maze",
    "World",
    "maze",
    "read_maze",
    "short_corridor",
    "two_doors",
]
