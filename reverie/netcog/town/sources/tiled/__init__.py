"""Maps drawn in Tiled (mapeditor.org)."""
