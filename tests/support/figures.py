from pathlib import Path


def skip_painting(patch):
    """Figures are built, but saved empty. Painting is slow, and test_figures.py covers it."""

    def save(figure, file, **options):
        if isinstance(file, Path):
            file.touch()

    patch.setattr("matplotlib.figure.Figure.savefig", save)
    patch.setattr("matplotlib.layout_engine.ConstrainedLayoutEngine.execute", lambda *_: None)
