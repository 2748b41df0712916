import pooch
from sphinx_gallery.sorting import ExplicitOrder

import asdsubtype

project, release = "asdsubtype", asdsubtype.__version__
extensions = [
    "myst_parser",
    "numpydoc",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx_copybutton",
    "sphinx_gallery.gen_gallery",
]
exclude_patterns = ["_build"]
templates_path = ["_templates"]
html_theme = "pydata_sphinx_theme"
html_title = project
html_show_copyright = False
html_theme_options = {"header_links_before_dropdown": 4}
html_sidebars = {name: [] for name in ("start", "choosing")}  # they have no pages under them
myst_heading_anchors = 3
default_role = "literal"
smartquotes = False  # "ward" must stay as it is typed
toc_object_entries_show_parents = "hide"
html_show_sourcelink = False
copybutton_exclude = ".linenos, .gp, .go"  # prompts and output
autodoc_typehints = "none"
numpydoc_show_class_members = False

has_abide = (pooch.os_cache("asdsubtype") / "abide").exists()
sphinx_gallery_conf = {
    "examples_dirs": "../examples",
    "gallery_dirs": "gallery",
    "filename_pattern": r"\.py" if has_abide else r"(?<!abide_reports)\.py",
    "within_subsection_order": ExplicitOrder(
        ["from_file_to_report.py", "how_many_subtypes.py", "pipelines.py", "*", "abide_reports.py"]
    ),
    "write_computation_times": False,
    "capture_repr": ("_repr_html_",),
    "remove_config_comments": True,
}
