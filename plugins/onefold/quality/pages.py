"""Data Docs that stand alone. The stock pages fetch scripts, and a logo that carries an id, from the web."""

from pathlib import Path

from great_expectations.render.view.view import DefaultJinjaPageView


class Page(DefaultJinjaPageView):
    _template = "checks.j2"

    def __init__(self) -> None:
        super().__init__(custom_views_directory=Path(__file__).with_name("views"))


class Index(Page):
    _template = "runs.j2"


def _shown_by(view: type[Page]) -> dict[str, object]:
    return {"view": {"module_name": __name__, "class_name": view.__name__}}


# The word "None" is how Great Expectations turns a section off.
SITE = {
    "site_index_builder": _shown_by(Index),
    "site_section_builders": {"validations": _shown_by(Page), "expectations": "None", "profiling": "None"},
}
