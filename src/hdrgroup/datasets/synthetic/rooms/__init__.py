"""Procedural 3D rooms, in true high dynamic range."""

from hdrgroup.datasets.synthetic.rooms.room import VIEWS_PER_ROOM, Room

__all__ = ["VIEWS_PER_ROOM", "Room"]
