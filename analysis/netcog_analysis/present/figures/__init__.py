"""The five figures. Each module builds one `Plate`, and `draw` writes them."""
